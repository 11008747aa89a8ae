/* Lists of CA certificates as text. Nothing here needs the gateway's libraries. */
#pragma once

#include "lib/base/buf.h"
#include "lib/base/notice.h"
#include "lib/gateway_api/gateway_spec.h"

/* Append the certificates in the PEM @text, and nothing else: such a file may hold a key too. */
void ca_bundle_add(struct buf *bundle, const char *text);

/* Append the system's bundle, if it has one. */
void ca_bundle_add_system(struct buf *bundle);

/* Append the CAs of @spec, but for the system's bundle. @notices, if given, names bad files. */
void ca_bundle_add_user(struct buf *bundle, const struct gateway_spec *spec,
			struct notices *notices);

/* Whether @path is the system's bundle, by whatever name. */
bool ca_bundle_is_system(const char *path);

/* The file of the system's CAs, or NULL. */
const char *ca_bundle_system_path(void);
