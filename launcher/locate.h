/* Finding the project, and the real tools behind the shims. */
#pragma once

#include "shims/manager.h"

/* The project around @dir (NULL: the current folder), as @manager sees it (NULL: as any does). */
MUST_CHECK int locate_project(struct project *project, const char *dir,
			      const struct manager *manager, struct error *err);

/*
 * The next @name on PATH that is not nvx, skipping entries that are relative or lie in a cache
 * or in the project at @root, which may be NULL. NULL with status 126 or 127 in @err.
 */
char *locate_program(const char *name, const char *root, struct error *err);

/* The file that really runs for @program, past links and version managers, or NULL. */
char *locate_real(const char *program, const struct project *project, struct error *err);

/* The folder of the shims. The caller frees it. */
char *locate_shims(void);
