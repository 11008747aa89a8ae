/* The few request bodies that contained code may send to a registry or a download source. Pure. */
#pragma once

#include "lib/base/buf.h"

#define BODY_MAX (4 << 20) /* Also once it is inflated. */

enum body_kind {
	BODY_NONE,
	BODY_GIT_FETCH, /* What git sends to git-upload-pack. */
	BODY_VERSIONS, /* npm's bulk audit: { NAME: [VERSION] } */
	BODY_TREE, /* npm's older audits: the tree of dependencies. */
	BODY_OSV_BATCH,
};

/* Why @body, with the content encoding @encoding or NULL, is not one of @kind; or NULL. */
const char *bodies_check(enum body_kind kind, const struct buf *body, const char *encoding);
