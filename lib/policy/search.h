/* Finding the files of settings, and whether a project has opted in. */
#pragma once

#include "lib/policy/policy_file.h"

/* The user's own file. The caller frees it. */
char *files_user_path(void);

/* Read the system's or the user's file into @policy's sources, if it exists. */
MUST_CHECK int files_read_config(struct policy *policy, const char *path,
				 const struct policy_query *query, struct error *err);

/*
 * Read the policy files in the project and in the folders above it, outermost first. Contained
 * code can move a project's root by editing manifests, so looking at the root alone would let it
 * shed them.
 */
MUST_CHECK int files_read_project(struct policy *policy, const struct policy_query *query,
				  struct error *err);

/* Under opt-in: set @policy's active and opted_in_by, by the nearest folder that has a say. */
MUST_CHECK int files_decide_active(struct policy *policy, const struct policy_query *query,
				   struct error *err);
