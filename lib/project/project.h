/* Which folder a command works on. */
#pragma once

#include "lib/project/layout.h"

struct project {
	char *cwd; /* The folder that the command works in, with links resolved. */
	char *root; /* NULL in the home, above it, or in a folder of other projects. */
	char *repository; /* The nearest folder, from the root up, with a .git; or NULL. */
	bool has_manifest;
};

/*
 * Find the project around the absolute @cwd, by the NULL-terminated @layouts. Every command
 * passes here, direct ones too: it costs a few system calls for each folder above.
 * @cwd need not exist yet.
 */
MUST_CHECK int project_find(struct project *project, const char *cwd,
			    const struct project_layout *const *layouts, struct error *err);

/* Fails if a manifest above the project cannot be read: it may be the project's workspace. */
MUST_CHECK int project_check_above(const struct project *project,
				   const struct manifest_format *format, struct error *err);

/* Whether the folder @dir belongs to the system or to all users, or holds the home. */
bool project_is_common_ground(const char *dir);

/* Whether programs keep their settings and keys in @dir, or the user their own programs. */
bool project_is_private(const char *dir);

/* Whether the folder @dir is the top of a project in any language. */
bool project_has_sign(const char *dir);

void project_clear(struct project *project);
