#include "launcher/global/vet.h"

#include "launcher/locate.h"
#include "lib/base/dirs.h"
#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "lib/base/tree.h"

#define SYSTEM_PATH "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
#define SCRIPT_MAX (1 << 16)
#define FILE_MAX ((size_t)512 << 20)
#define DEPTH_MAX 64

/* Trusted on sight, even where they are not installed yet. */
static const char *const reserved[] = {
	"nvx", "node", "git",  "sudo",	 "su",	    "doas", "ssh",
	"gpg", "sh",   "bash", "python", "python3", NULL,
};

bool vet_is_stores(const struct global_place *place, const char *command)
{
	autofree char *path = path_join(place->bin, command);
	autofree char *store = dirs_resolve(place->store);
	autofree char *mention = xasprintf("/%s/", path_name(place->store));
	autoclear(buf) script = { 0 };
	char text[4096] = "";

	if (readlink(path, text, sizeof(text) - 1) < 0)
		return file_read(AT_FDCWD, path, SCRIPT_MAX, &script, NULL) == 0 &&
		       str_starts(script.data, "#!") && strstr(script.data, mention);
	autofree char *bin = dirs_resolve(place->bin);
	autofree char *target = path_absolute(bin, text);

	return path_within(target, place->store) || path_within(target, store);
}

/* An alias or an archive can take any name. */
static bool is_from_registry(const struct job *job, const char *package)
{
	const struct global_layout *layout = job->verdict.manager->global;

	strv_each(spec, &job->verdict.packages) {
		autofree char *name = layout->name(spec);

		if (!name || (str_eq(name, package) && strpbrk(spec + strlen(name), ":/")))
			return false;
	}
	return !str_eq(job->verdict.verb, "link");
}

/* A manager's own package may supply its commands, which the shims then forward to. */
static char *vet_manager(const struct job *job, const struct global_place *place,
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

char *vet_command(const struct job *job, const struct global_place *place, const char *package,
		  const char *command, bool had_it)
{
	autoclear(strv) dirs = { 0 };

	if (had_it && vet_is_stores(place, command))
		return NULL;
	if (file_exists_in(place->bin, command))
		return xasprintf("would replace %s/%s", place->bin, command);
	if (manager_find(command))
		return vet_manager(job, place, package, command);
	strv_split(&dirs, getenv("PATH"), ":");
	strv_split(&dirs, SYSTEM_PATH, ":");
	strv_each(dir, &dirs) {
		autofree char *path = path_join(dir, command);

		if (*dir == '/' && !path_within(dir, job->project.root) && file_is_program(path))
			return xasprintf("would stand in for %s", path);
	}
	return str_in(command, reserved) ? xstrdup("is the name of a system program") : NULL;
}

static bool same_file(const char *real, const char *copy)
{
	autoclear(buf) a = { 0 }, b = { 0 };

	return file_read(AT_FDCWD, real, FILE_MAX, &a, NULL) == 0 &&
	       file_read(AT_FDCWD, copy, FILE_MAX, &b, NULL) == 0 && a.len == b.len &&
	       memcmp(a.data, b.data, a.len) == 0;
}

/* Its dependencies are the manager's to move, and a native build may be run again. */
static bool same_tree(const char *real, const char *copy, int depth)
{
	autoclosedir DIR *stream = depth < DEPTH_MAX ? opendir(real) : NULL;

	for (struct dirent *entry; stream && (entry = tree_next(stream));) {
		autofree char *real_child = path_join(real, entry->d_name);
		autofree char *copy_child = path_join(copy, entry->d_name);

		if (entry->d_type == DT_REG && !same_file(real_child, copy_child))
			return false;
		if (entry->d_type == DT_DIR && !str_eq(entry->d_name, "node_modules") &&
		    !(str_eq(entry->d_name, "build") && file_exists_in(real, "binding.gyp")) &&
		    !same_tree(real_child, copy_child, depth + 1))
			return false;
	}
	return true;
}

bool vet_is_untouched(const struct mirror *mirror, const char *path)
{
	autofree char *copy = mirror_path(mirror, path);

	return same_tree(path, copy, 0);
}
