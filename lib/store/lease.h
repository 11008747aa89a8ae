/* A folder is in use while a process holds a shared flock on it, so a crash leaves no stale mark.
 */
#pragma once

#include "lib/base/error.h"

/* Make the folder @name in @dir if need be, and return it open and in use until it is closed. */
MUST_CHECK int lease_take(int dir, const char *name, struct error *err);

/* Open the folder @name in @dir and keep others from taking it. -1 if it is in use or absent. */
MUST_CHECK int lease_seize(int dir, const char *name);
