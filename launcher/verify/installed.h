/* The working tree's installed dependencies, as a staged copy sees them. */
#pragma once

#include "launcher/verify/git_index.h"

/*
 * Link each package in the working tree's node_modules folders into the copy, and add those
 * folders to @folders. A link to a package of the workspace itself leads to its staged copy.
 */
MUST_CHECK int installed_link(const struct staged *staged, struct strv *folders, struct error *err);
