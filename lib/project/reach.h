/* Files that matter because a marked link, or a repository's settings, lead to them. */
#pragma once

#include "lib/project/repository.h"
#include "lib/project/survey.h"

/* Mark what the links among @survey's marks, and the links in its protected folders, lead to. */
void reach_links(struct survey *survey);

/* Mark what @repository obeys inside the surveyed folder. */
void reach_repository(struct survey *survey, const struct repository *repository);
