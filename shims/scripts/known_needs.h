/* What the install scripts of well-known packages need beyond their own folders. */
#pragma once

#include "lib/base/defs.h"

/*
 * Paths start from the project; with "../" from the package's folder, and with ".git" from the
 * repository. A row gives nothing that the manager's own sandbox lacks, and only to the registry's
 * package of that name.
 */
struct known_need {
	const char *const *names;
	const char *const *reads; /* With `asks`, only once those are granted. */
	const char *const *writes; /* Folders, which are made if need be. */
	const char *const *neighbours; /* Other packages of its maker's, which it writes. */
	const char *browsers; /* The variable that names its folder of downloaded browsers. */
	const char *const *sets; /* Assignments that switch off a call to its maker. */
	const char *const *spares; /* Patterns of denied paths that it does as well without. */

	/* Folders that only the user can grant. Without them it would give up in silence. */
	const char *const *asks;
	const char *asks_if; /* It has work to do only where this exists, */
	const char *const *asks_unless; /* and none of its variables matches one of these. */

	const char *reason;
};

/* The row for the package @name, or NULL. */
const struct known_need *known_need_find(const char *name);

/*
 * What any native addon needs. For the makefiles and stamps of the helper's targets, gyp appends
 * the helper's relative path to each build folder, and so climbs out of the addon's own.
 */
extern const struct known_addon {
	const char *sign; /* The file that makes a package an addon. */
	const char *helper;
	const char *const *build_folders;
	const char *const *spare_names; /* Patterns of what gyp then makes. */
} known_addon;
