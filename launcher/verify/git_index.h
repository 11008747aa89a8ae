/* A copy of a project as git's index holds it: the stored bytes, with no filter or hook run. */
#pragma once

#include "lib/base/error.h"
#include "lib/base/notice.h"
#include "lib/base/strv.h"
#include "lib/project/project.h"

struct staged {
	char *root; /* What was copied: the project, or a repository inside it. */
	char *copy;
	char *tree; /* The id of the whole index as a tree, which a commit of it would have. */
	struct strv packages; /* The folders with a package.json, relative to @root; "." too. */
};

/* Make the copy in the private folder @scratch. Fails whenever git does. */
MUST_CHECK int staged_copy(struct staged *staged, const struct project *project,
			   const char *scratch, struct notices *notices, struct error *err);

void staged_clear(struct staged *staged);
