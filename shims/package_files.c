#include "shims/package_files.h"

#include "lib/base/dirs.h"
#include "lib/base/file.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "lib/project/project.h"

bool package_files_are_loaded(const char *path)
{
	autofree char *parent = path_parent(path);

	return str_matches(path,
			   WORDS("*/node_modules/*", "*/site-packages", "*/site-packages/*")) ||
	       (str_eq(path_name(path), PACKAGES_FOLDER) && path_within(dirs_home(), parent));
}

bool package_files_is_archive(const char *path)
{
	return str_matches(path, WORDS("*.tgz", "*.tar.gz", "*.whl"));
}

bool package_files_is_installable(const char *path)
{
	return project_has_sign(path) || file_exists_in(path, "setup.py") ||
	       package_files_is_archive(path) || str_ends(path, ".zip");
}

/* Its dependencies are the manager's to move, and a native build may be run again. */
bool package_files_may_change(const char *folder, const char *name)
{
	return str_eq(name, PACKAGES_FOLDER) ||
	       (str_eq(name, "build") && file_exists_in(folder, "binding.gyp"));
}
