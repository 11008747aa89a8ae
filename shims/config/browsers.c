#include "shims/config/browsers.h"

#include <errno.h>
#include <limits.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/statfs.h>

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
#define CHECKOUT MARKS "/checkout" /* The stamp of the checkout that made the downloads. */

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

bool browsers_is_variable(const char *name)
{
	array_each(tool, downloaders, ARRAY_LEN(downloaders))
		if (str_eq(tool->variable, name))
			return true;
	return false;
}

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

	sandbox_plan_mount(sandbox, MOUNT_CACHE, folder, NULL, ROLE_CACHE);
	array_each(tool, downloaders, ARRAY_LEN(downloaders)) {
		autofree char *users = users_folder(job, tool);
		autofree char *own = path_join(folder, tool->name);
		const char *value = users ? own : getenv(tool->variable);

		if (value)
			env_set(&sandbox->env, tool->variable, value);
		if (users && !sandbox_plan_shows(sandbox, users) &&
		    !path_within(dirs_home(), users))
			sandbox_plan_expose(sandbox, MOUNT_READ, users, ROLE_BROWSERS);
	}
}

static bool links_to(int dir, const char *name, const char *path)
{
	char target[PATH_MAX] = "";

	return readlinkat(dir, name, target, sizeof(target) - 1) >= 0 && str_eq(target, path);
}

/*
 * The slot's folder @own is to hold a link to each browser in the user's folder @users. Returns
 * whether anything else stands in the place of one. With @mend, it then holds the links.
 */
static bool is_tampered(int slot, const char *own, const char *users, int depth, bool mend)
{
	autoclear(strv) names = { 0 };
	autofree char *real = realpath(users, NULL);
	struct error err = { 0 };

	if (!real || tree_list(AT_FDCWD, real, &names, NULL) < 0)
		return false;

	autoclose int dir = mend ? file_make_dirs_beneath(slot, own, 0700, &err)
				 : file_open_beneath(slot, own, O_PATH | O_DIRECTORY, 0, &err);
	bool found = dir < 0 && err.code != ENOENT;

	strv_each(name, &names) {
		autofree char *theirs = path_join(real, name);
		autofree char *ours = path_join(own, name);
		struct stat st;

		if (dir < 0 || strchr("._", *name) || !file_is_dir(theirs))
			continue;
		if (depth > 1) {
			found |= is_tampered(slot, ours, theirs, depth - 1, mend);
		} else if (!links_to(dir, name, theirs)) {
			found |= fstatat(dir, name, &st, AT_SYMLINK_NOFOLLOW) == 0;
			if (mend &&
			    (tree_remove(dir, name, NULL) < 0 || symlinkat(theirs, dir, name) < 0))
				found = true;
		}
	}
	return found;
}

/*
 * What tells this checkout from an earlier one at the same path: when its folder was made. An
 * image's layers do not keep that time, but they do keep that of a file which git makes once.
 */
static char *checkout_stamp(const char *root)
{
	autofree char *description = path_join(root, ".git/description");
	struct statfs system;
	struct statx st = { 0 };

	if (statfs(root, &system) == 0 && system.f_type == OVERLAYFS_SUPER_MAGIC) {
		statx(AT_FDCWD, description, 0, STATX_MTIME, &st);
		return xasprintf("%lld", (long long)st.stx_mtime.tv_sec);
	}
	statx(AT_FDCWD, root, 0, STATX_BTIME, &st);
	return xasprintf("%lld.%u", (long long)st.stx_btime.tv_sec, st.stx_btime.tv_nsec);
}

static bool is_of_earlier_checkout(int slot, const char *root)
{
	autofree char *stamp = checkout_stamp(root);
	autoclear(buf) noted = { 0 };

	return file_read(slot, CHECKOUT, PATH_MAX, &noted, NULL) == 0 &&
	       !str_eq(buf_str(&noted), stamp);
}

void browsers_prepare(const struct config_run *run)
{
	const struct job *job = run->job;

	if (str_eq(job->cache_owner, job->project.root) &&
	    is_of_earlier_checkout(run->slot, job->project.root) &&
	    tree_remove(run->slot, FOLDER, NULL) == 0)
		tree_remove(run->slot, MARKS, NULL);
	array_each(tool, downloaders, ARRAY_LEN(downloaders)) {
		autofree char *users = users_folder(job, tool);
		autofree char *own = path_join(FOLDER, tool->name);

		if (users)
			is_tampered(run->slot, own, users, tool->depth, true);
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

static void mark_download(const struct config_run *run, const char *mark)
{
	autofree char *stamp = checkout_stamp(run->job->project.root);

	mkdirat(run->slot, MARKS, 0700);
	if (faccessat(run->slot, CHECKOUT, F_OK, 0) == 0 ||
	    file_replace(run->slot, CHECKOUT, stamp, strlen(stamp), 0600, NULL) == 0)
		mknodat(run->slot, mark, S_IFREG | 0600, 0);
}

void browsers_finish(const struct config_run *run)
{
	struct job *job = run->job;
	autoclose int folder = file_open_beneath(run->slot, FOLDER, O_PATH | O_DIRECTORY, 0, NULL);

	array_each(tool, downloaders, ARRAY_LEN(downloaders)) {
		autofree char *mark = path_join(MARKS, tool->name);
		autofree char *users = users_folder(job, tool);
		autofree char *own = path_join(FOLDER, tool->name);

		if (users && is_tampered(run->slot, own, users, tool->depth, true))
			notice_add(&job->notices, NOTICE_ALWAYS, "browser_replaced", users, NULL,
				   "the command put something in the place of a browser of yours "
				   "in %s; your own stays in use",
				   users);
		if (folder >= 0 && has_download(folder, tool->name, tool->depth) &&
		    str_eq(job->cache_owner, job->project.root))
			mark_download(run, mark);
		else
			unlinkat(run->slot, mark, 0);
	}
}

/* A run that was killed, or has yet to end, may have left a link replaced. */
void browsers_direct(const struct job *job, struct strv *env)
{
	autofree char *path = job->project.root ? cache_path(job->project.root) : NULL;
	autofree char *marks = path ? path_join(path, MARKS) : NULL;

	if (!marks || access(marks, F_OK) < 0)
		return;

	autoclose int slot = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);

	if (is_of_earlier_checkout(slot, job->project.root))
		return;
	array_each(tool, downloaders, ARRAY_LEN(downloaders)) {
		autofree char *users = users_folder(job, tool);
		autofree char *own = path_join(FOLDER, tool->name);
		autofree char *whole = path_join(path, own);

		if (users && file_exists_in(marks, tool->name) &&
		    !is_tampered(slot, own, users, tool->depth, false))
			env_set(env, tool->variable, whole);
	}
}
