/* A global install runs in a mirror of the real folders, and its result is then moved out. */
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "launcher/delivery/swap.h"
#include "launcher/global/bin_policy.h"
#include "launcher/global/install.h"
#include "launcher/stage.h"
#include "lib/base/dirs.h"
#include "lib/base/env.h"
#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "lib/store/scratch.h"
#include "shims/intent.h"

static const struct global_layout *layout_of(const struct job *job)
{
	return job->cmdline.class == CLASS_GLOBAL ? job->cmdline.manager->global : NULL;
}

/* To link a global package by its name changes the project, and only reads the global folder. */
static bool links_into_project(const struct job *job)
{
	const struct cmdline *cmdline = &job->cmdline;
	autofree char *name = intent_links(cmdline) && cmdline->operands.len
				      ? intent_linked_package(cmdline->operands.items[0])
				      : NULL;

	return name;
}

/* Tell the manager where its folders are, each with @mirror before its path. */
static void point(const struct global_place *place, const char *mirror,
		  struct sandbox_plan *sandbox)
{
	strv_each(assignment, &place->variables) {
		autofree char *name = env_name(assignment);
		autofree char *moved =
			xasprintf("%s=%s%s", name, mirror, strchr(assignment, '=') + 1);

		if (*name == '-')
			strv_add(&sandbox->argv, moved);
		else
			env_put(&sandbox->env, moved);
	}
}

static int show_linked(struct plan *plan, struct error *err)
{
	struct job *job = &plan->job;
	autoclear(global_place) place = { 0 };

	job->cmdline.manager->global->locate(job, &place);
	if (place.shared)
		return 0;
	strv_each(spec, &job->cmdline.operands) {
		autofree char *name = intent_linked_package(spec);
		autofree char *link = path_join(place.store, name ?: "");
		autofree char *real = name ? realpath(link, NULL) : NULL;
		autofree char *fix = real ? job_grant(job, "write", real) : NULL;

		/* A manager with no global folder means a local one. Others would install it. */
		if (!real && !layout_of(job))
			return 0;
		if (!real)
			return error_exit(err, STATUS_REFUSED,
					  "%s is not a global package: install it with -g, or run "
					  "`%s link` in its folder, first",
					  spec, job->cmdline.manager->name);
		if (!str_eq(real, link) && !sandbox_plan_shows(&plan->sandbox, real))
			return error_exit(err, STATUS_REFUSED, "%s lies outside the project%s%s%s",
					  name, fix ? "; grant it with `" : "", fix ?: "",
					  fix ? "`" : "");
	}
	sandbox_plan_expose(&plan->sandbox, MOUNT_READ, place.store, ROLE_GLOBAL);
	point(&place, "", &plan->sandbox);
	return 0;
}

static void point_options(const struct job *job, const char *mirror, struct strv *argv)
{
	for (const char *const *name = layout_of(job)->place_options; name && *name; name++) {
		const char *value = cmdline_option(&job->cmdline, *name);
		autofree char *joined = xasprintf("--%s=%s", *name, value ?: "");

		for (size_t i = 1; value && i < argv->len; i++) {
			bool is_alone = str_eq(argv->items[i], value) && *argv->items[i - 1] == '-';

			if (!is_alone && !str_eq(argv->items[i], joined))
				continue;
			autofree char *real = path_expand(dirs_home(), job->cwd, value);

			free(argv->items[i]);
			argv->items[i] = is_alone ? xasprintf("%s%s", mirror, real)
						  : xasprintf("--%s=%s%s", *name, mirror, real);
		}
	}
}

static int plan_mirror(struct plan *plan, const struct global_place *place, struct error *err)
{
	struct sandbox_plan *sandbox = &plan->sandbox;
	const char *mirror = plan->global_mirror = scratch_name("global", err);

	if (!mirror)
		return -1;
	/* Managers check that the folder of commands is on PATH. */
	autofree char *path =
		xasprintf("%s:%s%s", env_get(&sandbox->env, "PATH"), mirror, place->bin);

	sandbox_plan_mount(sandbox, MOUNT_WRITE, mirror, NULL, ROLE_GLOBAL);
	env_set(&sandbox->env, "PATH", path);
	point_options(&plan->job, mirror, &sandbox->argv);
	point(place, mirror, sandbox);
	notice_add(&plan->job.notices, NOTICE_VERBOSE, "global", place->store, NULL,
		   "the packages go to %s and their commands to %s, once all has succeeded",
		   place->store, place->bin);
	return 0;
}

/* The lock file of a command that only reads, if it can be had; else NULL. The caller frees it. */
static char *usable_lock(const struct job *job, const struct global_place *place)
{
	autofree char *store = dirs_resolve(place->store);
	autofree char *lock = path_join(store, layout_of(job)->lock);
	struct stat st;

	/* Where it cannot, the manager says best what is wrong. */
	return (lstat(lock, &st) == 0 ? S_ISREG(st.st_mode) : access(store, W_OK) == 0)
		       ? take_ptr(&lock)
		       : NULL;
}

static int plan_global(struct plan *plan, struct error *err)
{
	const struct job *job = &plan->job;
	autoclear(global_place) place = { 0 };

	if (links_into_project(job))
		return show_linked(plan, err);
	if (layout_of(job))
		layout_of(job)->locate(job, &place);
	if (!place.store || place.refusal)
		return 0;
	if (!place.only_reads)
		return plan_mirror(plan, &place, err);
	autofree char *lock = usable_lock(job, &place);

	sandbox_plan_expose(&plan->sandbox, MOUNT_READ, place.store, ROLE_GLOBAL);
	if (lock)
		sandbox_plan_mount(&plan->sandbox, MOUNT_WRITE, lock, NULL, ROLE_GLOBAL);
	point(&place, "", &plan->sandbox);
	return 0;
}

static int make_lock(const struct global *global, struct error *err)
{
	autofree char *lock = usable_lock(global->job, &global->place);
	autoclose int file =
		lock ? open(lock, O_RDONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666) : -1;

	return lock && file < 0 ? error_errno(err, "open %s", lock) : 0;
}

/*
 * The copy of a relative link leads nowhere, and the manager would take its package for missing.
 * It is led to its folder if the command was given that, and else to an empty one in the mirror.
 */
static int connect_link(const struct global *global, const char *path, struct error *err)
{
	char text[PATH_MAX] = "";

	if (!global->folders.len || readlink(path, text, sizeof(text) - 1) < 0 || *text == '/' ||
	    !file_is_dir(path))
		return 0;
	autofree char *real = dirs_resolve(path);
	autofree char *copy = mirror_path(&global->mirror, path);
	autofree char *folder = path_parent(copy);
	autofree char *led = path_absolute(folder, text);

	if (!strv_has(&global->folders, real)) {
		const char *below = path_below(led, global->mirror.path);
		autoclose int stand_in =
			below ? file_make_dirs_beneath(global->mirror.folder, below, 0755, err)
			      : -1;

		return below && stand_in < 0 ? -1 : 0;
	}
	autofree char *way = mirror_way(folder, real);

	return unlink(copy) < 0 || symlink(way, copy) < 0 ? error_errno(err, "write %s", copy) : 0;
}

static int copy_package(const struct global *global, const char *path, struct error *err)
{
	autofree char *record = path_join(path, global->layout->record ?: "");

	if (mirror_copy_in(&global->mirror, path, err) < 0 || connect_link(global, path, err) < 0)
		return -1;
	return global->layout->record
		       ? mirror_redirect(&global->mirror, record, global->place.bin, err)
		       : 0;
}

/* npm takes a linked package for changed if one of its commands is missing. */
static int copy_linked_commands(const struct global *global, const struct global_package *package,
				const char *path, struct error *err)
{
	autofree char *real = dirs_resolve(path);

	if (!strv_has(&global->folders, real))
		return 0;
	strv_each(command, &package->commands) {
		autofree char *link = path_join(global->place.bin, command);

		if (*command && *command != '.' &&
		    bin_policy_is_its(&global->place, package, command) &&
		    mirror_copy_in(&global->mirror, link, err) < 0)
			return -1;
	}
	return 0;
}

/* Where packages stand alone, the command sees none but those that it is to change. */
static int fill_mirror(struct global *global, struct error *err)
{
	const struct global_place *place = &global->place;

	if (place->shared && replica_lend(&global->replica, &global->mirror, err) < 0)
		return -1;
	array_each(package, global->before.items, global->before.len) {
		autofree char *path = path_join(place->store, package->dir);

		if (!place->shared && strv_has(&global->names, package->name) &&
		    (copy_package(global, path, err) < 0 ||
		     copy_linked_commands(global, package, path, err) < 0))
			return -1;
	}
	autoclose int store = mirror_make(&global->mirror, place->store, err);
	autoclose int bin = store < 0 ? -1 : mirror_make(&global->mirror, place->bin, err);

	return bin < 0 ? -1 : 0;
}

static int prepare(struct run *run, void **state, struct error *err)
{
	struct job *job = run->job;

	if (!layout_of(job) || links_into_project(job))
		return 0;
	struct global *global = *state = xcalloc(1, sizeof(*global));

	*global = (struct global){ job, .layout = layout_of(job) };
	global->layout->locate(job, &global->place);
	if (global->place.refusal)
		return error_exit(err, STATUS_REFUSED, "%s", global->place.refusal);
	if (!run->plan->global_mirror)
		return global->place.only_reads ? make_lock(global, err) : 0;
	/* A shared tree is one project, so its installs take turns. */
	if (global->place.shared &&
	    replica_lock(&global->replica, global->place.store, &job->notices, err) < 0)
		return -1;
	swap_recover();
	global->layout->list(global->place.store, global->place.shared, &global->before);
	names_read(global);
	if (mirror_open(&global->mirror, run->plan->global_mirror, err) < 0 ||
	    fill_mirror(global, err) < 0)
		return error_wrap(err, "cannot prepare a copy of %s", global->place.store);
	return 0;
}

static void finish(struct run *run, void *state)
{
	autofree struct global *global = state;
	struct error err = { 0 };

	if (!global)
		return;
	bool delivers = global->mirror.path && run->wait_status == 0 && !run->refused;

	if (delivers && global_deliver(global, &err) < 0) {
		strv_clear(&global->replaced);
		notice_add(&global->job->notices, NOTICE_ALWAYS, "global_failed",
			   global->place.store, NULL, "nothing was changed in %s: %s",
			   global->place.store, err.text);
		run->wait_status = W_EXITCODE(err.status ? err.status : STATUS_FAILED, 0);
	}
	replica_return(&global->replica, &global->mirror, &global->replaced);
	mirror_clear(&global->mirror);
	global_place_clear(&global->place);
	global_packages_clear(&global->before);
	global_packages_clear(&global->after);
	strv_clear(&global->names);
	strv_clear(&global->sources);
	strv_clear(&global->folders);
	strv_clear(&global->replaced);
	strv_clear(&global->removed);
	notices_clear(&global->notices);
}

const struct stage global_stage = { .plan = plan_global, .prepare = prepare, .finish = finish };
