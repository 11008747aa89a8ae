/* Installed files that are hard links into a store elsewhere get bytes of their own. */
#pragma once

#include "lib/project/survey.h"

/*
 * Copy each file of @survey's installed packages that has a name outside the project and outside
 * the "data" of the cache slot @slot, and return how many. The packages that were looked at are
 * remembered in the slot, and cost one stat each until they are installed anew.
 */
MUST_CHECK ssize_t unshare_packages(const struct survey *survey, int slot, struct error *err);
