#include "launcher/global/bin_policy.h"

#include <limits.h>

#include "launcher/guard/shadowing.h"
#include "launcher/toolchain/locate.h"
#include "lib/base/dirs.h"
#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "shims/intent.h"
#include "shims/package_files.h"

#define SCRIPT_MAX (1 << 16)

/* Its manifest may name any command, so only the file itself tells. */
bool bin_policy_is_its(const struct global_place *place, const struct global_package *package,
		       const char *command)
{
	autofree char *path = path_join(place->bin, command);
	autofree char *folder = path_join(place->store, package->dir);
	autofree char *store = xasprintf("/%s/", path_name(place->store));
	autofree char *mention = xasprintf("/" PACKAGES_FOLDER "/%s/", package->name);
	autoclear(buf) script = { 0 };
	char text[PATH_MAX] = "";

	if (readlink(path, text, sizeof(text) - 1) < 0)
		return file_read(AT_FDCWD, path, SCRIPT_MAX, &script, NULL) == 0 &&
		       str_starts(script.data, "#!") && strstr(script.data, store) &&
		       strstr(script.data, mention);
	autofree char *bin = dirs_resolve(place->bin);
	autofree char *next = path_absolute(bin, text);
	autofree char *end = dirs_resolve(next);
	autofree char *real = dirs_resolve(folder);

	/* The package's own links, which its scripts may have made, are not followed. */
	return path_within(next, folder) || path_within(next, real) ||
	       (path_within(end, real) && (strstr(next, "/.bin/") || strstr(next, mention)));
}

/* An alias or an archive can take any name. */
static bool is_from_registry(const struct job *job, const char *package)
{
	const struct global_layout *layout = job->cmdline.manager->global;

	strv_each(spec, &job->cmdline.packages) {
		autofree char *name = layout->name(spec);

		if (!name || (str_eq(name, package) && strpbrk(spec + strlen(name), ":/")))
			return false;
	}
	return !intent_links(&job->cmdline);
}

/* A manager's own package may supply its commands, which the shims then forward to. */
static char *manager_objection(const struct job *job, const struct global_place *place,
			       const char *package, const char *command)
{
	const struct manager *manager = manager_find(command);
	const char *const *own =
		manager->global ? manager->global->own_packages : WORDS(manager->name);
	autoclear(strv) dirs = { 0 };
	bool is_ahead = false;

	if (!str_in(package, own) || !is_from_registry(job, package))
		return xstrdup("is a package manager's name");
	strv_split(&dirs, getenv("PATH"), ":");
	strv_each(dir, &dirs) {
		autofree char *shim = path_join(dir, command);

		if (file_is_program(shim) && locate_is_nvx(shim))
			return is_ahead ? xstrdup("would come before nvx's shim on PATH") : NULL;
		is_ahead |= str_eq(dir, place->bin);
	}
	return NULL;
}

char *bin_policy_command(const struct job *job, const struct global_place *place,
			 const char *package, const char *command)
{
	if (file_exists_in(place->bin, command))
		return xasprintf("would replace %s/%s", place->bin, command);
	if (manager_find(command))
		return manager_objection(job, place, package, command);
	autofree char *shadowed = shadowing_find(command, job->project.root);

	if (str_starts(shadowed, "/"))
		return xasprintf("would stand in for %s", shadowed);
	return shadowed ? xstrdup("is the name of a system program") : NULL;
}
