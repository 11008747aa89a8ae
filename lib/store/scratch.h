/* Throwaway folders under the cache's "tmp". One that a killed run leaves behind is swept. */
#pragma once

#include "lib/base/error.h"

#define SCRATCH_AREA "tmp"

/*
 * Make a private folder whose name starts with @label, and return it open. It is safe from
 * sweeping until the descriptor is closed. The caller frees *@path.
 */
MUST_CHECK int scratch_open(const char *label, char **path, struct error *err);

/* Remove the folder, and close @fd. Nothing happens when @fd is -1. */
void scratch_remove(int fd, const char *path);
