/* Throwaway folders under the cache's "tmp". One that a killed run leaves behind is swept. */
#pragma once

#include "lib/base/error.h"

#define SCRATCH_AREA "tmp"

/* A new path for one, whose name starts with @label; or NULL. Makes nothing. The caller frees it.
 */
char *scratch_name(const char *label, struct error *err);

/* Make the private folder @path, and return it open. Until it is closed, no sweep takes it. */
MUST_CHECK int scratch_create(const char *path, struct error *err);

/* Both at once. The caller frees *@path. */
MUST_CHECK int scratch_open(const char *label, char **path, struct error *err);

/* Remove the folder, and close @fd. Nothing happens when @fd is -1. */
void scratch_remove(int fd, const char *path);
