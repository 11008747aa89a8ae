/*
 * What `nvx trust` has approved for a project. A claim is one readable line that holds no secret:
 * a registry, proxy or CA that a project file names, with the credential meant for it.
 */
#pragma once

#include "lib/base/error.h"
#include "lib/base/strv.h"

/* Add the approved claims of the project at @root to @claims. */
MUST_CHECK int trust_claims(const char *root, struct strv *claims, struct error *err);
