/* The places beside a package, among the installed ones, that its script has reason to write. */
#include <errno.h>
#include <limits.h>

#include "launcher/scripts/script.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "lib/supervisor/share.h"
#include "shims/package_files.h"

static int open_folder(const struct script *script, const char *path)
{
	return share_open(manager_of(script), path, O_PATH | O_DIRECTORY, NULL);
}

char *script_neighbour(const struct script *script, const char *name)
{
	const char *holder = script->package.holder;
	autofree char *dir = xstrdup(script->package.folder);

	while (path_within(dir, holder) && path_up(dir)) {
		autofree char *path = xasprintf("%s/" PACKAGES_FOLDER "/%s", dir, name);
		autofree char *parent = path_parent(path);
		autoclose int packages = open_folder(script, parent);
		char link[PATH_MAX] = "";

		if (readlinkat(packages, path_name(path), link, sizeof(link) - 1) < 0 &&
		    errno != EINVAL)
			continue;
		autofree char *real = path_absolute(parent, *link ? link : path);
		autofree char *ending = xasprintf("/" PACKAGES_FOLDER "/%s", name);

		/* A link may lead to a member of the workspace, or to a package of another name. */
		return path_within(real, holder) && str_ends(real, ending) ? take_ptr(&real) : NULL;
	}
	return NULL;
}

static bool is_package(const struct script *script, const char *path)
{
	autoclose int folder = open_folder(script, path);

	return package_script_is_top(folder);
}

/* In a scope's folder or pnpm's entry for the package, and so neither in a package nor one. */
static bool is_spare(const struct script *script, const char *area, const char *path)
{
	return path_within(area, script->package.holder) &&
	       !str_eq(path_name(area), PACKAGES_FOLDER) &&
	       str_matches(path_below(path, area), known_addon.spare_names) &&
	       !is_package(script, area) && !is_package(script, path);
}

/* Where the relative path from @from to @to leads when it is taken from @start. */
static char *same_way(const char *start, const char *from, const char *to)
{
	autofree char *common = xstrdup(from);
	autofree char *reached = xstrdup(start);

	while (!path_within(to, common) && path_up(common))
		path_up(reached);
	return path_absolute(reached, path_below(to, common));
}

void script_addon_folders(const struct script *script, struct strv *paths)
{
	const char *folder = script->package.folder;
	bool is_addon = script->package.holder &&
			faccessat(script->folder, known_addon.sign, F_OK, AT_SYMLINK_NOFOLLOW) == 0;
	autofree char *helper = is_addon ? script_neighbour(script, known_addon.helper) : NULL;

	if (!helper)
		return;
	for (const char *const *build = known_addon.build_folders; *build; build++) {
		autofree char *start = path_join(folder, *build);
		autofree char *path = same_way(start, folder, helper);
		autofree char *area = xstrdup(folder);

		while (!path_within(path, area))
			path_up(area);
		if (is_spare(script, area, path))
			strv_add(paths, path);
	}
}
