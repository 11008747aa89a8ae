/* Which folder a command works on. */
#pragma once

#include "lib/base/error.h"

/* What one package manager's projects look like on disk. */
struct project_layout;

struct project {
	char *cwd; /* The folder that the command works in, with links resolved. */
	char *root; /* NULL in the home, above it, or in a folder of other projects. */
	bool has_manifest;
};

/*
 * Find the project around the absolute @cwd, by the NULL-terminated @layouts. Every command
 * passes here, direct ones too: it costs a few system calls for each folder above.
 */
MUST_CHECK int project_find(struct project *project, const char *cwd,
			    const struct project_layout *const *layouts, struct error *err);

void project_clear(struct project *project);
