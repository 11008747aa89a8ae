/* Walking a path as the kernel does, to learn which symbolic links lie on the way. */
#pragma once

#include "lib/base/strv.h"

#define LINKS_MAX 40 /* As the kernel counts them. */

struct links {
	struct strv paths; /* Of each link, in the order met. None holds a link before its name. */
	struct strv texts; /* What each of them says. */
	char *end; /* Where the path leads. Parts that cannot be reached are taken as written. */
	char *unreached; /* The first such part, or NULL. */
	int code; /* The errno that it gave: ELOOP after LINKS_MAX links. */
};

/* Fill the empty @links for the absolute @path, and say whether all of it exists. */
bool links_walk(struct links *links, const char *path);

void links_clear(struct links *links);
