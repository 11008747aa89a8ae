/* The files that matter in one project, as they are now. The walk follows no link. */
#pragma once

#include "lib/project/memo.h"
#include "lib/project/rules.h"

struct mark {
	char *path; /* Below the root. */
	const struct mark_rule *rule;
	unsigned type; /* DT_DIR and so on; DT_UNKNOWN when nothing is there yet. */
	bool secret;
	bool reached; /* It matters because a link or a setting leads to it. */
};

struct survey {
	char *root;
	struct mark *marks; /* Sorted by path. */
	size_t count;
	struct strv filled; /* With SURVEY_FOLDERS: those that hold more than a ".git". */
	struct strv left_sealed; /* Set by the caller: where SURVEY_UNSEAL does not apply. */
	char *memo_path; /* Set by the caller: the file of an earlier survey's memo, or NULL. */
	struct memo memo;
};

enum survey_flags {
	SURVEY_FOLDERS = 1,
	SURVEY_UNSEAL = 2, /* Give the user's folders back the right to be listed. */
	SURVEY_MAY_BE_ABSENT = 4,
};

/* Fill the empty @survey from the folder @root, which must hold no link. */
MUST_CHECK int survey_take(struct survey *survey, const char *root, const struct rules *rules,
			   unsigned flags, struct error *err);

/* Add a copy of @mark, unless its path has one. Moves the marks. */
void survey_add(struct survey *survey, const struct mark *mark);

struct mark *survey_find(const struct survey *survey, const char *path);

/* The innermost mark at @path or above it, or NULL. */
const struct mark *survey_covering(const struct survey *survey, const char *path);

void survey_clear(struct survey *survey);
