/* Where packages lie on disk, in any ecosystem, as far as the launcher has to know. */
#pragma once

#include <stdbool.h>

/* Programs in any folder below the one that holds this load packages from it. */
#define PACKAGES_FOLDER "node_modules"

/* Whether other programs would load a package that is put at the absolute @path. */
bool package_files_are_loaded(const char *path);

/* Whether @path has the ending of a package's archive. */
bool package_files_is_archive(const char *path);

/* Whether a manager could install what is at @path. */
bool package_files_is_installable(const char *path);

/* Whether an install may change the entry @name of another package's @folder. */
bool package_files_may_change(const char *folder, const char *name);
