/*
 * A mirror is a private folder in which real folders stand again by their whole paths, for a
 * command to work in. So relative links are right as they are, and an absolute path only has to
 * lose its start.
 */
#pragma once

#include <sys/types.h>

#include "lib/base/error.h"
#include "lib/base/strv.h"

struct mirror {
	char *path; /* NULL until it is opened. */
	int folder;
	struct strv corrections; /* Pairs: a text as the command writes it, and as it should be. */
};

/* Make an empty one at @path, from scratch_name(). */
MUST_CHECK int mirror_open(struct mirror *mirror, const char *path, struct error *err);

/* Have the text @inside become @outside in whatever is copied out. */
void mirror_correct(struct mirror *mirror, const char *inside, const char *outside);

/* Where the real @path stands in @mirror. The caller frees it. */
char *mirror_path(const struct mirror *mirror, const char *path);

/* The relative path from the folder @from to @to. The caller frees it. */
char *mirror_way(const char *from, const char *to);

/* Make the folder for the real @path, and return it open. */
MUST_CHECK int mirror_make(const struct mirror *mirror, const char *path, struct error *err);

/* Make the folder above the real @path, and copy that in if it exists. */
MUST_CHECK int mirror_copy_in(const struct mirror *mirror, const char *path, struct error *err);

/* Make a link to the real @path stand for it, unless something does. */
MUST_CHECK int mirror_link(const struct mirror *mirror, const char *path, struct error *err);

/* Where the copy of the file @record names the real @path, make it name that in the mirror. */
MUST_CHECK int mirror_redirect(const struct mirror *mirror, const char *record, const char *path,
			       struct error *err);

/* In the real text file @record, if it exists, replace the first of each of @pairs by the second.
 */
MUST_CHECK int mirror_rewrite(const char *record, const char *const *pairs, struct error *err);

/* In the copy of the file @path, make each quoted way out of the mirror start at the real folder.
 */
MUST_CHECK int mirror_rebase(const struct mirror *mirror, const char *path, struct error *err);

/* Copy what stands for the real @path to @name in @dir, with real paths in its links and texts. */
MUST_CHECK int mirror_copy_out(const struct mirror *mirror, const char *path, int dir,
			       const char *name, struct error *err);

/* The type of what stands for the real @path, such as S_IFDIR; 0 if nothing does. */
mode_t mirror_has(const struct mirror *mirror, const char *path);

/* Remove it. */
void mirror_clear(struct mirror *mirror);
