/* Whether a lockfile's entries lead to the registry packages that they name. Fetches nothing. */
#pragma once

#include "launcher/plan.h"
#include "shims/lockfile.h"

/*
 * Add to @moved each package of @lockfile with a file that is not a registry's file of that name
 * and version. @plan is that of an install; its tool may be asked for its default registry.
 */
void origin_find_moved(struct plan *plan, const struct lockfile *lockfile, struct packages *moved);
