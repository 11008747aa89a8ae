#include "shims/config/browsers.h"

#include <sys/stat.h>

#include "lib/base/dirs.h"
#include "lib/base/env.h"
#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "lib/base/tree.h"
#include "lib/store/cache.h"

#define FOLDER "data/browsers"
#define MARKS "browsers" /* In the slot: an empty file for each folder that holds a download. */

static const struct downloader {
	const char *name; /* Of its folder in the user's cache. */
	const char *variable;
	int depth; /* How far down in that folder the browsers are. */
	const char *const *settings; /* A project's files that may choose another folder. */
} downloaders[] = {
	{ "ms-playwright", "PLAYWRIGHT_BROWSERS_PATH", 1, NULL },
	{ "puppeteer", "PUPPETEER_CACHE_DIR", 2,
	  WORDS(".puppeteerrc.cjs", ".puppeteerrc.js", ".puppeteerrc.json", "puppeteer.config.cjs",
		"puppeteer.config.js") },
	{ "Cypress", "CYPRESS_CACHE_FOLDER", 1, NULL },
};

static bool project_chooses(const struct job *job, const struct downloader *tool)
{
	const char *root = job->apart ? NULL : job->project.root;
	autoclose int dir = root && tool->settings ? file_open_exact(root, O_PATH, NULL) : -1;

	for (const char *const *name = tool->settings; dir >= 0 && *name; name++) {
		autoclear(buf) text = { 0 };

		if (file_read_inside(dir, *name, CONFIG_FILE_MAX, &text, NULL) == 0 &&
		    strstr(buf_str(&text), "cacheDirectory"))
			return true;
	}
	return false;
}

/* The user's own folder, or NULL when the browsers go into the project, and so need no help. */
static char *users_folder(const struct job *job, const struct downloader *tool)
{
	const char *chosen = getenv(tool->variable);

	if (chosen && *chosen && !path_within(chosen, dirs_cache()))
		return *chosen != '/' || path_within(chosen, job->project.root) ? NULL
										: xstrdup(chosen);
	if (project_chooses(job, tool))
		return NULL;

	autofree char *cache = dirs_xdg("XDG_CACHE_HOME", ".cache");
	autofree char *path = path_join(cache, tool->name);

	return file_is_dir(path) ? take_ptr(&path)
				 : xasprintf("%s/.cache/%s", dirs_home(), tool->name);
}

void browsers_plan(const struct job *job, struct sandbox_plan *sandbox)
{
	autofree char *folder = path_join(job->cache, FOLDER);

	sandbox_plan_mount(sandbox, MOUNT_CACHE, folder, NULL, "cache");
	array_each(tool, downloaders, ARRAY_LEN(downloaders)) {
		autofree char *users = users_folder(job, tool);
		autofree char *own = path_join(folder, tool->name);
		const char *value = users ? own : getenv(tool->variable);

		if (value)
			env_set(&sandbox->env, tool->variable, value);
		if (users && !sandbox_plan_shows(sandbox, users) &&
		    !path_within(dirs_home(), users))
			sandbox_plan_expose(sandbox, MOUNT_READ, users, "browsers");
	}
}

/* Make the links to the user's folder @users in the folder @own of the slot. */
static void link_in(int slot, const char *own, const char *users, int depth)
{
	autoclear(strv) names = { 0 };
	autofree char *real = realpath(users, NULL);

	if (!real || tree_list(AT_FDCWD, real, &names, NULL) < 0)
		return;

	autoclose int dir = file_make_dirs_beneath(slot, own, 0700, NULL);

	strv_each(name, &names) {
		autofree char *theirs = path_join(real, name);
		autofree char *ours = path_join(own, name);

		if (dir < 0 || strchr("._", *name) || !file_is_dir(theirs))
			continue;
		if (depth > 1)
			link_in(slot, ours, theirs, depth - 1);
		else if (symlinkat(theirs, dir, name) < 0)
			continue; /* The project has that one already. */
	}
}

void browsers_prepare(const struct config_run *run)
{
	array_each(tool, downloaders, ARRAY_LEN(downloaders)) {
		autofree char *users = users_folder(run->job, tool);
		autofree char *own = path_join(FOLDER, tool->name);

		if (users)
			link_in(run->slot, own, users, tool->depth);
	}
}

/* Links whose browser the user has removed go too. */
static bool has_download(int dir, const char *name, int depth)
{
	autoclosedir DIR *stream = tree_open(dir, name);
	bool found = false;

	for (struct dirent *entry; stream && (entry = tree_next(stream));) {
		if (entry->d_type == DT_LNK && faccessat(dirfd(stream), entry->d_name, F_OK, 0) < 0)
			unlinkat(dirfd(stream), entry->d_name, 0);
		else if (entry->d_type == DT_DIR && !strchr("._", *entry->d_name))
			found |=
				depth == 1 || has_download(dirfd(stream), entry->d_name, depth - 1);
	}
	return found;
}

void browsers_finish(const struct config_run *run)
{
	autoclose int folder = file_open_beneath(run->slot, FOLDER, O_PATH | O_DIRECTORY, 0, NULL);

	array_each(tool, downloaders, ARRAY_LEN(downloaders)) {
		autofree char *mark = path_join(MARKS, tool->name);

		if (folder >= 0 && has_download(folder, tool->name, tool->depth)) {
			mkdirat(run->slot, MARKS, 0700);
			mknodat(run->slot, mark, S_IFREG | 0600, 0);
		} else {
			unlinkat(run->slot, mark, 0);
		}
	}
}

void browsers_direct(const struct job *job, struct strv *env)
{
	autofree char *slot = job->project.root ? cache_path(job->project.root) : NULL;
	autofree char *marks = slot ? path_join(slot, MARKS) : NULL;

	if (!marks || access(marks, F_OK) < 0)
		return;
	array_each(tool, downloaders, ARRAY_LEN(downloaders)) {
		autofree char *users = users_folder(job, tool);
		autofree char *own = xasprintf("%s/" FOLDER "/%s", slot, tool->name);

		if (users && file_exists_in(marks, tool->name))
			env_set(env, tool->variable, own);
	}
}
