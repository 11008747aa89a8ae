#include "launcher/delivery/destination.h"

#include <limits.h>

#include "launcher/grants/writable_areas.h"
#include "lib/base/dirs.h"
#include "lib/base/file.h"
#include "lib/base/links.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "shims/package_files.h"

#define HANDED "outputs" /* In the slot, out of the sandbox's sight. */
#define HANDED_MAX 256

static const char *const system_places[] = {
	"/bin/*", "/boot/*", "/etc/*",	     "/lib/*", "/lib[36][24]/*", "/run/*", "/sbin/*",
	"/sys/*", "/usr/*",  "/var/spool/*", NULL,
};

/* Where container images keep an application. */
static const char *const application_places[] = { "/usr/src/*", "/usr/local/src/*", "/usr/app*",
						  "/run/media/*", NULL };

static const char *const hidden_data[] = { ".*cache*",	   ".*store*", ".*venv*", ".envs",
					   ".virtualenvs", ".tmp*",    NULL };

static bool overlaps(const char *a, const char *b)
{
	return path_within(a, b) || path_within(b, a);
}

static bool is_on_path(const char *real)
{
	autoclear(strv) dirs = { 0 };
	autofree char *parent = path_parent(real);

	dirs_on_path(&dirs);
	strv_each(dir, &dirs)
		if (path_within(dir, real) ||
		    (str_eq(dir, parent) && !project_is_common_ground(dir)))
			return true;
	return false;
}

static bool is_below_xdg(const char *real, const char *variable)
{
	const char *folder = getenv(variable);
	autofree char *resolved = str_starts(folder, "/") ? dirs_resolve(folder) : NULL;

	return resolved && !project_is_common_ground(resolved) && path_within(real, resolved);
}

const char *place_hazard(const struct job *job, const char *real)
{
	autofree char *programs = path_join(dirs_prefix(), "libexec/nvx");
	autofree char *hooks = path_join(dirs_prefix(), "share/nvx");
	const char *below = path_below(real, dirs_home());

	for (const char *const *own =
		     WORDS(dirs_config(), dirs_state(), dirs_cache(), programs, hooks);
	     *own; own++)
		if (overlaps(real, *own))
			return "overlaps nvx's own files";
	if (is_on_path(real) || (below && path_within(below, "bin")))
		return "would put programs on PATH";
	if (project_is_common_ground(real) || is_below_xdg(real, "XDG_CONFIG_HOME") ||
	    (!below && str_matches(real, system_places) && !str_matches(real, application_places)))
		return "is among settings or system files";
	if (!path_within(real, job->project.root) && package_files_are_loaded(real))
		return "is where other programs load packages from";
	return NULL;
}

bool place_is_hidden(const struct job *job, const char *real)
{
	autofree char *dir = xstrdup(real);

	/* The folders that hold the home or the project are the user's choice already. */
	for (; !path_within(dirs_home(), dir) && !path_within(job->project.root ?: "/", dir);
	     path_up(dir))
		if (*path_name(dir) == '.' && !str_matches(path_name(dir), hidden_data))
			return true;
	return false;
}

bool place_is_granted(const struct job *job, const char *real)
{
	strv_each(grant, &job->policy.allow_write) {
		autofree char *planted = NULL;
		autofree char *granted = place_resolve(job, grant, &planted);

		if (!planted && path_within(real, granted))
			return true;
	}
	return false;
}

void place_list_handed(const struct job *job, struct strv *places)
{
	autofree char *path = path_join(job->cache, HANDED);
	autoclear(buf) text = { 0 };

	if (file_read(AT_FDCWD, path, (size_t)HANDED_MAX * PATH_MAX, &text, NULL) == 0)
		strv_split(places, buf_str(&text), "\n");
}

/* If the note is lost, the next run judges the place by its contents. */
void place_note_handed(const struct job *job, int slot, const char *real)
{
	autoclear(strv) places = { 0 };

	place_list_handed(job, &places);
	if (strchr(real, '\n') || !strv_add_new(&places, real))
		return;
	if (places.len > HANDED_MAX)
		strv_remove(&places, 0);
	autofree char *text = strv_join(&places, "\n");

	(void)!file_replace(slot, HANDED, text, strlen(text), 0600, NULL);
}

static bool may_be_planted(const struct job *job, const char *link)
{
	autofree char *folder = path_parent(link);
	autoclear(strv) handed = { 0 };

	place_list_handed(job, &handed);
	strv_each(place, &handed)
		if (path_within(folder, place))
			return true;
	return writable_areas_is_writable(job, folder);
}

char *place_resolve(const struct job *job, const char *path, char **planted)
{
	if (file_is_exact(path))
		return xstrdup(path);
	autoclear(links) links = { 0 };

	links_walk(&links, path);
	strv_each(link, &links.paths)
		if (!*planted && may_be_planted(job, link))
			*planted = xstrdup(link);
	return take_ptr(&links.end);
}
