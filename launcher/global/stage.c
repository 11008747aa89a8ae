/* A global install runs in a mirror of the real folders, and its result is then moved out. */
#include <fcntl.h>
#include <sys/wait.h>

#include "launcher/delivery/swap.h"
#include "launcher/global/install.h"
#include "launcher/stage.h"
#include "lib/base/dirs.h"
#include "lib/base/env.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"

static const struct global_layout *layout_of(const struct job *job)
{
	return job->cmdline.class == CLASS_GLOBAL ? job->cmdline.manager->global : NULL;
}

/* `npm link NAME` changes the project, and only reads the global folder. */
static bool links_into_project(const struct job *job)
{
	const struct cmdline *cmdline = &job->cmdline;
	autofree char *name = str_eq(cmdline->verb, "link") && cmdline->operands.len
				      ? global_name_node(cmdline->operands.items[0])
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
		autofree char *name = global_name_node(spec);
		autofree char *link = path_join(place.store, name ?: "");
		autofree char *real = name ? realpath(link, NULL) : NULL;
		autofree char *fix = real ? job_grant(job, "write", real) : NULL;

		/* For Yarn 2+ the word is a folder. npm would install it globally. */
		if (!real && !layout_of(job))
			return 0;
		if (!real)
			return error_exit(err, STATUS_REFUSED,
					  "%s is not a global package: install it with -g, or run "
					  "`npm link` in its folder, first",
					  spec);
		if (!str_eq(real, link) && !sandbox_plan_shows(&plan->sandbox, real))
			return error_exit(err, STATUS_REFUSED,
					  "%s lies outside the project; grant it with `%s`", name,
					  fix);
	}
	sandbox_plan_expose(&plan->sandbox, MOUNT_READ, place.store, ROLE_GLOBAL);
	point(&place, "", &plan->sandbox);
	return 0;
}

static int plan_global(struct plan *plan, struct error *err)
{
	struct job *job = &plan->job;
	autoclear(global_place) place = { 0 };

	if (links_into_project(job))
		return show_linked(plan, err);
	if (layout_of(job))
		layout_of(job)->locate(job, &place);
	if (place.only_reads) {
		sandbox_plan_expose(&plan->sandbox, MOUNT_READ, place.store, ROLE_GLOBAL);
		point(&place, "", &plan->sandbox);
	} else if (place.store) {
		notice_add(&job->notices, NOTICE_VERBOSE, "global", place.store, NULL,
			   "the packages go to %s and their commands to %s, once all has succeeded",
			   place.store, place.bin);
	}
	return 0;
}

static int copy_package(const struct global *global, const char *path, struct error *err)
{
	autofree char *record = path_join(path, global->layout->record ?: "");

	if (mirror_copy_in(&global->mirror, path, err) < 0)
		return -1;
	return global->layout->record
		       ? mirror_redirect(&global->mirror, record, global->place.bin, err)
		       : 0;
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
		    copy_package(global, path, err) < 0)
			return -1;
	}
	autoclose int store = mirror_make(&global->mirror, place->store, err);
	autoclose int bin = store < 0 ? -1 : mirror_make(&global->mirror, place->bin, err);

	return bin < 0 ? -1 : 0;
}

static void point_options(const struct global *global, struct strv *argv)
{
	for (const char *const *name = global->layout->place_options; name && *name; name++) {
		const char *value = cmdline_option(&global->job->cmdline, *name);
		autofree char *joined = xasprintf("--%s=%s", *name, value ?: "");

		for (size_t i = 1; value && i < argv->len; i++) {
			bool is_alone = str_eq(argv->items[i], value) && *argv->items[i - 1] == '-';

			if (!is_alone && !str_eq(argv->items[i], joined))
				continue;
			autofree char *real = path_expand(dirs_home(), global->job->cwd, value);

			free(argv->items[i]);
			argv->items[i] =
				is_alone ? mirror_path(&global->mirror, real)
					 : xasprintf("--%s=%s%s", *name, global->mirror.path, real);
		}
	}
}

static void point_at_mirror(const struct global *global, struct sandbox_plan *sandbox)
{
	const char *mirror = global->mirror.path;
	/* Managers check that the folder of commands is on PATH. */
	autofree char *path =
		xasprintf("%s:%s%s", env_get(&sandbox->env, "PATH"), mirror, global->place.bin);

	sandbox_plan_mount(sandbox, MOUNT_WRITE, mirror, NULL, ROLE_GLOBAL);
	env_set(&sandbox->env, "PATH", path);
	point_options(global, &sandbox->argv);
	point(&global->place, mirror, sandbox);
}

/* The manager would make its lock file, and says best what is wrong if that cannot be done. */
static void show_lock(const struct global *global, struct sandbox_plan *sandbox)
{
	autofree char *lock = path_join(global->place.store, global->layout->lock);
	autoclose int file = open(lock, O_RDONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);

	if (file >= 0)
		sandbox_plan_expose(sandbox, MOUNT_WRITE, lock, ROLE_GLOBAL);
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
	if (global->place.only_reads)
		show_lock(global, &run->plan->sandbox);
	if (!global->place.store || global->place.only_reads)
		return 0;
	/* A shared tree is one project, so its installs take turns. */
	if (global->place.shared &&
	    replica_lock(&global->replica, global->place.store, &job->notices, err) < 0)
		return -1;
	swap_recover();
	global->layout->list(global->place.store, global->place.shared, &global->before);
	names_read(global);
	if (mirror_open(&global->mirror, "global", err) < 0 || fill_mirror(global, err) < 0)
		return error_wrap(err, "cannot prepare a copy of %s", global->place.store);
	point_at_mirror(global, &run->plan->sandbox);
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
