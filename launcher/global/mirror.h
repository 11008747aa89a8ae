/*
 * A global install works in a mirror: a private folder in which the real folders stand again by
 * their whole paths. So relative links are right as they are, and an absolute path only has to
 * lose its start.
 */
#pragma once

#include "shims/global.h"

struct mirror {
	char *path;
	int folder;
};

/* Where the real @path stands in @mirror. The caller frees it. */
char *mirror_path(const struct mirror *mirror, const char *path);

/* Make the folder for the real @path, and return it open. */
MUST_CHECK int mirror_make(const struct mirror *mirror, const char *path, struct error *err);

/* Copy the real @path in, if it exists. Files named in @records are pointed at @place's mirror. */
MUST_CHECK int mirror_copy_in(const struct mirror *mirror, const char *path,
			      const struct global_place *place, const char *const *records,
			      struct error *err);

/* Copy what stands for the real @path to @name in @dir, with real paths in its links and texts. */
MUST_CHECK int mirror_copy_out(const struct mirror *mirror, const char *path, int dir,
			       const char *name, struct error *err);

/* Whether anything stands for the real @path. */
bool mirror_has(const struct mirror *mirror, const char *path);
