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

/* The same for the shim @name: what stands before it on PATH is tried last. */
char *locate_behind_shim(const char *name, const char *root, struct error *err);

/* The same, but only among the entries after the one that holds @program. */
char *locate_after(const char *program, const char *root, struct error *err);

/* What a shell would run for @name, which may be a path. Nothing is skipped. */
char *locate_any(const char *name, struct error *err);

/* Whether contained code may have written @path, which holds no link. */
bool locate_untrusted(const char *path, const char *root);

/* Whether the file @path is an nvx, or a link to one. */
bool locate_is_nvx(const char *path);

/* The folder of the shims. The caller frees it. */
char *locate_shims(void);
