/* What the install scripts of well-known packages need beyond their own folders. */
#pragma once

#include "lib/base/defs.h"

/*
 * Paths start from the project, or with "../" from the package's folder. A row gives nothing that
 * the manager's own sandbox lacks, and only to the registry's package of that name.
 */
struct known_need {
	const char *const *names;
	const char *const *reads;
	const char *const *writes; /* Folders, which are made if need be. */
	const char *browsers; /* The variable that names its folder of downloaded browsers. */
	const char
		*asks; /* A path that only the user can grant, and without which it does nothing. */
	const char *reason;
};

/* The row for the package @name, or NULL. */
const struct known_need *known_need_find(const char *name);
