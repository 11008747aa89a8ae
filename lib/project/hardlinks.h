/* Installed files that are hard links into a store elsewhere get bytes of their own. */
#pragma once

#include "lib/project/inventory.h"

/*
 * Copy each file of @inventory's installed packages that has a name outside the project and outside
 * the "data" of the cache slot @slot, and return how many. The packages that were looked at are
 * remembered in the slot, and cost one stat each until they are installed anew.
 */
MUST_CHECK ssize_t hardlinks_break(const struct inventory *inventory, int slot, struct error *err);
