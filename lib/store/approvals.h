/*
 * What `nvx trust` has approved: the bytes of policy files, and a project's claims. A claim is one
 * readable line that holds no secret: a registry, proxy or CA that a project file names, with the
 * credential meant for it.
 */
#pragma once

#include "lib/base/buf.h"
#include "lib/base/error.h"
#include "lib/base/strv.h"

/* Add the approved claims of the project at @root to @claims. */
MUST_CHECK int approvals_claims(const char *root, struct strv *claims, struct error *err);

/* Make @claims the only approved ones of the project at @root. */
MUST_CHECK int approvals_set_claims(const char *root, const struct strv *claims, struct error *err);

/* Whether @bytes are what was approved for the file @path: 1, 0, or -1 on failure. */
MUST_CHECK int approvals_file(const char *path, const struct buf *bytes, struct error *err);

/* Approve @bytes for the file @path. NULL withdraws the approval. */
MUST_CHECK int approvals_set_file(const char *path, const struct buf *bytes, struct error *err);
