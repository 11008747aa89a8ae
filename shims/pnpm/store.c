#include "shims/pnpm/store.h"

#include <limits.h>
#include <sys/stat.h>

#include "lib/base/dirs.h"
#include "lib/base/env.h"
#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "lib/base/tree.h"
#include "lib/store/cache.h"
#include "shims/config/setting.h"
#include "shims/global.h"
#include "shims/outputs.h"
#include "shims/pnpm/pnpm.h"

#define STORE "pnpm-store" /* In the slot's data. */
#define LAST_STORE "pnpm-last-store" /* In the slot: the user's own store, as last noted. */
#define NOTES ".modules.yaml"
#define NOTES_MAX ((size_t)64 << 20)

static char *default_store(void)
{
	const char *home = getenv("PNPM_HOME");
	autofree char *data = dirs_xdg("XDG_DATA_HOME", ".local/share");

	return str_starts(home, "/") ? path_join(home, "store") : path_join(data, "pnpm/store");
}

/* A store that the command line or the project chooses, or that lies in the project, stays. */
void store_plan(struct config_reader *reading)
{
	const struct job *job = reading->job;
	const struct config_finding *chosen = reading_find(reading, &pnpm_config, "storedir");
	autofree char *users = reading_path(reading, &pnpm_config, "storedir") ?: default_store();

	if ((chosen && (chosen->origin->author == AUTHOR_PROJECT ||
			chosen->origin->source->kind == SOURCE_FLAGS)) ||
	    path_within(users, reading->root))
		return;

	autofree char *store = reading_cache(reading, STORE, users);

	env_set(&reading->sandbox->env, STORE_VARIABLE, store);
	/* npm warns of a variable that it does not know. */
	if (reading->own == &pnpm_config)
		env_set(&reading->sandbox->env, STORE_VARIABLE_10, store);
	else if (job->cmdline.class != CLASS_INSTALL)
		cJSON_AddStringToObject(reading_copy(reading, PNPM_RC, &npmrc_format), "store-dir",
					store);
}

static char *moved_store_at_rest(const char *slot)
{
	return path_join(slot, LOAN_HOME "/node_modules/pnpm");
}

char *store_private(const struct job *job, const char *package)
{
	autoclear(manager_setting) chosen = setting_find(job, "storedir", SETTING_ALL);
	autofree char *slot = cache_path(job->project.root);
	autofree char *real_slot = dirs_resolve(slot);
	autofree char *mounted = path_join(real_slot, "data/" STORE);
	autofree char *real = package ? dirs_resolve(package) : NULL;
	struct stat project, cache;

	if (real)
		return path_within(real, mounted)     ? path_join(slot, "data/" STORE)
		       : path_within(real, real_slot) ? moved_store_at_rest(slot)
						      : NULL;
	if (chosen.value && (chosen.author == AUTHOR_PROJECT || chosen.kind == SOURCE_FLAGS ||
			     path_within(chosen.path, job->project.root)))
		return NULL;
	/* Across file systems nothing is moved. */
	if (stat(job->project.root, &project) == 0 && stat(dirs_cache(), &cache) == 0 &&
	    project.st_dev != cache.st_dev)
		return path_join(slot, "data/" STORE);
	return moved_store_at_rest(slot);
}

bool store_has_packages(const char *store)
{
	autoclear(strv) found = { 0 };

	layout_glob(store, "v*/files", &found);
	return found.len;
}

struct notes {
	int dir;
	struct buf text;
	size_t start, end; /* Of the store's path, which is noted with "/vNN" after it. */
	char *store;
};

static void notes_clear(struct notes *notes)
{
	cleanup_fd(&notes->dir);
	buf_clear(&notes->text);
	free(notes->store);
}

/* Besides the project's own, a member with its own lockfile and a deployed copy each have one. */
static void list_project_modules(const struct job *job, bool runs, struct strv *folders)
{
	const struct cmdline *cmdline = &job->cmdline;
	const char *root = job->project.root;
	autoclear(manager_setting) name = { 0 }, shared = { 0 };
	autoclear(strv) dirs = { 0 };

	strv_add(&dirs, root);
	if (cmdline->manager == &pnpm_manager) {
		name = setting_find(job, "modulesdir", SETTING_ALL);
		shared = setting_find(job, "sharedworkspacelockfile", SETTING_ALL);
		if (str_eq(shared.value, "false"))
			layout_members(root, pnpm_layout.manifest, &dirs);
		if (str_eq(cmdline->verb, "deploy") && cmdline->operands.len)
			strv_take(&dirs,
				  path_absolute(job->project.cwd, cmdline->operands.items[0]));
	}
	strv_each(dir, &dirs) {
		autofree char *project = path_absolute(root, dir);
		autofree char *folder = path_absolute(project, name.value ?: "node_modules");

		if (path_within(folder, root))
			strv_add_new(folders, folder);
	}
	array_each(output, job->outputs, job->output_count) {
		const char *option = output->rule->option;

		if (!output->real || cmdline->manager != &pnpm_manager)
			continue;
		if (str_eq(option, "modules-dir") && !output->is_usual)
			strv_add_new(folders, output->real);
		else if (str_eq(option, "lockfile-dir") ||
			 (!runs && output->way != WAY_NONE && str_eq(cmdline->verb, "deploy")))
			strv_take(folders, path_join(output->real, "node_modules"));
	}
}

/* pnpm 10 keeps its global packages as one project. While it @runs, that is a private copy. */
static void list_modules(const struct config_run *run, bool runs, struct strv *folders)
{
	const struct job *job = run->job;
	autoclear(global_place) place = { 0 };

	if (!env_get(&run->sandbox->env, STORE_VARIABLE))
		return;
	if (job->cmdline.class != CLASS_GLOBAL || job->cmdline.manager != &pnpm_manager) {
		if (job->project.root && !job->apart)
			list_project_modules(job, runs, folders);
		return;
	}
	pnpm_global.locate(job, &place);

	const char *copy = env_get(&run->sandbox->env, "pnpm_config_global_dir");
	autofree char *real = dirs_resolve(place.store);

	strv_take(folders, path_join(runs && copy ? copy : real, "5/node_modules"));
}

/* The file is YAML or JSON, by pnpm's version. */
static bool notes_read(struct notes *notes, const char *folder)
{
	notes->dir = file_open_exact(folder, O_PATH | O_DIRECTORY, NULL);
	if (notes->dir < 0 ||
	    file_read_inside(notes->dir, NOTES, NOTES_MAX, &notes->text, NULL) < 0)
		return false;

	const char *text = buf_str(&notes->text);
	const char *key = strstr(text, "\nstoreDir:") ?: strstr(text, "\"storeDir\":");
	const char *start = key ? strchr(key, ':') + 1 : "";

	start += strspn(start, " \"'>-\n");

	const char *end = memrchr(start, '/', strcspn(start, "\n"));

	if (*start != '/' || end[1] != 'v')
		return false;
	notes->start = (size_t)(start - text);
	notes->end = (size_t)(end - text);
	notes->store = xstrndup(start, (size_t)(end - start));
	return true;
}

static void notes_write(const struct notes *notes, struct job *job, const char *store)
{
	autofree char *text = xasprintf("%.*s%s%s", (int)notes->start, notes->text.data, store,
					notes->text.data + notes->end);
	struct error err = { 0 };

	if (!str_eq(store, notes->store) && !strpbrk(store, "\"\\\n") &&
	    file_replace(notes->dir, NOTES, text, strlen(text), 0644, &err) < 0)
		notice_add(&job->notices, NOTICE_IF_FAILED, "store_not_noted", NULL, NULL,
			   "cannot tell pnpm where its store is: %s", err.text);
}

static const struct mount *store_mount(const struct config_run *run)
{
	array_each(mount, run->sandbox->mounts, run->sandbox->mount_count)
		if (mount->kind == MOUNT_CACHE && str_ends(mount->source, "/data/" STORE))
			return mount;
	return NULL;
}

static const char *moved_store(const struct config_run *run)
{
	return run->job->cmdline.manager == &pnpm_manager ? run->moved_cache : NULL;
}

static bool is_private(const char *store)
{
	return path_within(store, dirs_cache()) || str_ends(store, "/" CACHE_MOVE_CONTENTS "/pnpm");
}

/* Lead the links in the project's @folder to the store at @to, if the one at @now has the package.
 */
static void relink(const char *folder, const char *now, const char *to)
{
	autoclose int dir = file_open_exact(folder, O_PATH | O_DIRECTORY, NULL);
	autoclear(strv) names = { 0 };

	if (dir < 0 || tree_list(dir, ".", &names, NULL) < 0)
		return;
	strv_each(name, &names) {
		char target[PATH_MAX] = "";
		autofree char *scope = path_join(folder, name);

		if (*name == '@' && *path_name(folder) != '@')
			relink(scope, now, to);
		if (readlinkat(dir, name, target, sizeof(target) - 1) < 0)
			continue;

		char *rest = strstr(target, "/links/");

		while (rest && !str_matches(rest, WORDS("/v[0-9][0-9]/links/*")))
			rest = rest > target ? rest - 1 : NULL;

		autofree char *package = rest ? path_join(now, rest + 1) : NULL;
		autofree char *moved = rest ? path_join(to, rest + 1) : NULL;

		if (package && !str_eq(target, moved) && file_is_dir(package) &&
		    unlinkat(dir, name, 0) == 0 && symlinkat(moved, dir, name) < 0)
			continue; /* The next script finds it missing, and installs. */
	}
}

static void relink_config_dependencies(const struct config_run *run, const char *now,
				       const char *to)
{
	const struct job *job = run->job;

	if (job->cmdline.manager != &pnpm_manager || !str_eq(job->cache_owner, job->project.root))
		return;

	autofree char *folder = path_join(job->project.root, CONFIG_MODULES);

	relink(folder, now, to);
}

static bool remember(const struct config_run *run, const char *store)
{
	autoclear(buf) last = { 0 };

	return (file_read(run->slot, LAST_STORE, NOTES_MAX, &last, NULL) == 0 &&
		str_eq(last.data, store)) ||
	       file_replace(run->slot, LAST_STORE, store, strlen(store), 0600, NULL) == 0;
}

void store_start(struct config_run *run)
{
	const struct mount *mount = store_mount(run);
	autoclear(strv) folders = { 0 };

	/* While an install has the store in the project, the note is that install's. */
	if (!mount || (!run->cache_move.held && cache_move_is_out(run->slot)))
		return;

	const char *moved = moved_store(run);
	const char *inside = moved ?: run->can_mount ? mount->target : mount->source;

	relink_config_dependencies(run, moved ?: mount->source, inside);
	list_modules(run, true, &folders);

	bool found = false;

	strv_each(folder, &folders) {
		autoclear(notes) notes = { .dir = -1 };

		if (!notes_read(&notes, folder))
			continue;
		found = true;
		if (is_private(notes.store) || remember(run, notes.store))
			notes_write(&notes, run->job, inside);
	}
	if (!found)
		unlinkat(run->slot, LAST_STORE, 0);
}

/* On another file system than its usual store, pnpm makes one at the top of the project's. */
static char *users_store(const struct config_run *run, const char *usual)
{
	autoclear(buf) last = { 0 };
	autofree char *dir = xstrdup(usual);
	autofree char *top = NULL;
	struct stat project, st;

	if (file_read(run->slot, LAST_STORE, NOTES_MAX, &last, NULL) == 0)
		return buf_take(&last);
	while (stat(dir, &st) < 0 && path_up(dir))
		continue;

	autofree char *standard = default_store();

	if (!str_eq(usual, standard) || run->job->cmdline.class == CLASS_GLOBAL ||
	    stat(run->job->project.root, &project) < 0 || project.st_dev == st.st_dev)
		return xstrdup(usual);

	autofree char *above = xstrdup(run->job->project.root);

	do {
		if (stat(above, &st) == 0 && st.st_dev == project.st_dev &&
		    access(above, W_OK) == 0) {
			free(top);
			top = xstrdup(above);
		}
	} while (path_up(above));
	return top ? path_join(top, ".pnpm-store") : xstrdup(usual);
}

/* pnpm compares the store's path as text, and starts from $HOME as it is written. */
static char *as_pnpm_spells(const struct job *job, const char *store)
{
	autoclear(manager_setting) set = setting_find(job, "storedir", SETTING_USERS);
	const char *home = getenv("HOME");
	bool from_home =
		set.value ? *set.value == '~' : !getenv("PNPM_HOME") && !getenv("XDG_DATA_HOME");
	autofree char *named = set.path ? xstrdup(set.path) : default_store();
	autofree char *real = dirs_resolve(named);

	if (!str_eq(store, real) && !str_eq(store, named))
		return xstrdup(store);
	const char *below = path_below(named, dirs_home());

	return from_home && below && str_starts(home, "/") ? path_absolute(home, below)
							   : take_ptr(&named);
}

void store_finish(struct config_run *run)
{
	const struct mount *mount = store_mount(run);
	autoclear(strv) folders = { 0 };

	if (!mount || cache_move_is_out(run->slot))
		return;

	autofree char *at_rest =
		moved_store(run) ? moved_store_at_rest(run->job->cache) : xstrdup(mount->source);

	relink_config_dependencies(run, at_rest, at_rest);
	list_modules(run, false, &folders);
	strv_each(folder, &folders) {
		autoclear(notes) notes = { .dir = -1 };

		if (!notes_read(&notes, folder) ||
		    !(is_private(notes.store) || str_eq(notes.store, mount->target)))
			continue;

		autofree char *store = users_store(run, mount->target);
		autofree char *spelled = as_pnpm_spells(run->job, store);

		notes_write(&notes, run->job, spelled);
	}
}
