/* A global install runs in a mirror of the real folders, and its result is then moved out. */
#include <errno.h>
#include <fcntl.h>
#include <sys/wait.h>

#include "launcher/delivery/swap.h"
#include "launcher/global/vet.h"
#include "launcher/stage.h"
#include "launcher/versions.h"
#include "lib/base/dirs.h"
#include "lib/base/env.h"
#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "lib/base/text.h"

struct global {
	struct job *job;
	const struct global_layout *layout;
	struct global_place place;
	struct mirror mirror;
	struct global_packages before;
	struct strv names; /* The packages that the command line is about. */
	size_t unnamed; /* How many more it gives by a path or a URL. */
};

static const struct global_layout *layout_of(const struct job *job)
{
	return job->verdict.class == CLASS_GLOBAL ? job->verdict.manager->global : NULL;
}

/* `npm link NAME` changes the project, and only reads the global folder. */
static bool links_into_project(const struct job *job)
{
	const struct verdict *verdict = &job->verdict;
	autofree char *name = str_eq(verdict->verb, "link") && verdict->operands.len
				      ? global_name_node(verdict->operands.items[0])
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

	job->verdict.manager->global->locate(job, &place);
	if (place.shared)
		return 0;
	strv_each(spec, &job->verdict.operands) {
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
	sandbox_plan_expose(&plan->sandbox, MOUNT_READ, place.store, "global packages");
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
	if (place.store)
		notice_add(&job->notices, NOTICE_VERBOSE, "global", place.store, NULL,
			   "the packages go to %s and their commands to %s, once all has succeeded",
			   place.store, place.bin);
	return 0;
}

static void read_names(struct global *global)
{
	const struct verdict *verdict = &global->job->verdict;

	strv_each(spec, &verdict->operands) {
		char *name = global->layout->name(spec);

		if (name)
			strv_take(&global->names, name);
		else
			global->unnamed++;
	}
	if (verdict->operands.len)
		return;
	if (str_in(verdict->verb, WORDS("install", "link", "tool install")) &&
	    !global->place.shared)
		global->unnamed++;
	else
		array_each(package, global->before.items, global->before.len)
			strv_add(&global->names, package->name);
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

	if (place->shared && mirror_copy_in(&global->mirror, place->store, err) < 0)
		return -1;
	array_each(package, global->before.items, global->before.len) {
		autofree char *path = path_join(place->store, package->dir);

		if (!place->shared && !global->job->verdict.packages.len &&
		    strv_has(&global->names, package->name) && copy_package(global, path, err) < 0)
			return -1;
	}
	autoclose int store = mirror_make(&global->mirror, place->store, err);
	autoclose int bin = store < 0 ? -1 : mirror_make(&global->mirror, place->bin, err);

	return bin < 0 ? -1 : 0;
}

static void point_options(const struct global *global, struct strv *argv)
{
	for (const char *const *name = global->layout->place_options; name && *name; name++) {
		const char *value = verdict_option(&global->job->verdict, *name);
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

	sandbox_plan_mount(sandbox, MOUNT_WRITE, mirror, NULL, "global packages");
	env_set(&sandbox->env, "PATH", path);
	point_options(global, &sandbox->argv);
	point(&global->place, mirror, sandbox);
}

static int prepare(struct run *run, void **state, struct error *err)
{
	struct job *job = &run->plan->job;

	if (!layout_of(job) || links_into_project(job))
		return 0;
	struct global *global = *state = xcalloc(1, sizeof(*global));

	*global = (struct global){ job, layout_of(job), .mirror.folder = -1 };
	global->layout->locate(job, &global->place);
	if (global->place.refusal)
		return error_exit(err, STATUS_REFUSED, "%s", global->place.refusal);
	if (!global->place.store)
		return 0;
	global->layout->list(global->place.store, global->place.shared, &global->before);
	read_names(global);
	if (mirror_open(&global->mirror, "global", err) < 0 || fill_mirror(global, err) < 0)
		return error_wrap(err, "cannot prepare a copy of %s", global->place.store);
	point_at_mirror(global, &run->plan->sandbox);
	return 0;
}

struct delivery {
	struct global_packages after;
	struct strv replaced, removed; /* Real paths. */
	struct notices notices; /* True only once it is in place. */
};

static void delivery_clear(struct delivery *delivery)
{
	global_packages_clear(&delivery->after);
	strv_clear(&delivery->replaced);
	strv_clear(&delivery->removed);
	notices_clear(&delivery->notices);
}

/* A package that was given by a path or a URL is known by being new. */
static int name_the_rest(struct global *global, const struct delivery *delivery, struct error *err)
{
	size_t found = 0;

	array_each(package, delivery->after.items, delivery->after.len)
		if (global->unnamed &&
		    !(global->place.shared && global_find(&global->before, package->name)))
			found += strv_add_new(&global->names, package->name);
	if (found > global->unnamed)
		return error_exit(err, STATUS_REFUSED, "it made more packages than were asked for");
	return 0;
}

static int check_others(const struct global *global, struct error *err)
{
	array_each(package, global->before.items, global->before.len) {
		autofree char *path = path_join(global->place.store, package->dir);
		autofree char *real = dirs_resolve(path);
		autofree char *store = dirs_resolve(global->place.store);

		if (!strv_has(&global->names, package->name) && path_within(real, store) &&
		    !vet_is_untouched(&global->mirror, path))
			return error_exit(err, STATUS_REFUSED,
					  "it changed %s, another global package", package->name);
	}
	return 0;
}

static void choose_commands(const struct global *global, const struct global_package *was,
			    const struct global_package *is, struct delivery *delivery)
{
	const struct strv none = { 0 }, *old = was ? &was->commands : &none;
	const struct strv *new = is ? &is->commands : &none;

	strv_each(command, new) {
		autofree char *path = path_join(global->place.bin, command);

		if (!*command || *command == '.' || !mirror_has(&global->mirror, path))
			continue;
		autofree char *objection = vet_command(global->job, &global->place, is->name,
						       command, strv_has(old, command));

		if (objection)
			notice_add(&delivery->notices, NOTICE_ALWAYS, "command_not_linked", command,
				   NULL, "%s is installed, but its command %s was left out: it %s",
				   is->name, command, objection);
		else
			strv_add_new(&delivery->replaced, path);
	}
	strv_each(command, old)
		if (*command && *command != '.' && !strv_has(new, command) &&
		    vet_is_stores(&global->place, command))
			strv_take(&delivery->removed, path_join(global->place.bin, command));
}

static int choose(struct global *global, struct delivery *delivery, struct error *err)
{
	const struct global_place *place = &global->place;
	bool adds = global->job->verdict.packages.len;

	if (name_the_rest(global, delivery, err) < 0 ||
	    (place->shared && check_others(global, err) < 0))
		return -1;
	if (place->shared && (global->before.len || delivery->after.len))
		strv_add(&delivery->replaced, place->store);
	strv_each(name, &global->names) {
		const struct global_package *was = global_find(&global->before, name);
		const struct global_package *is = global_find(&delivery->after, name);

		autofree char *copy =
			is ? xasprintf("%s%s/%s", global->mirror.path, place->store, is->dir)
			   : NULL;

		/* One that is a link to a place outside was not touched, and cannot be read here.
		 */
		if (is ? was && !adds && !file_is_dir(copy) : adds || !was)
			continue;
		if (is && is->is_broken)
			return error_set(
				err,
				"%s needs an interpreter that is not installed outside the sandbox",
				name);
		if (!place->shared) {
			autofree char *path = path_join(place->store, is ? is->dir : was->dir);

			strv_add_new(is ? &delivery->replaced : &delivery->removed, path);
		}
		choose_commands(global, was, is, delivery);
	}
	return 0;
}

static void note_path(const struct global *global, struct delivery *delivery)
{
	autoclear(strv) dirs = { 0 };
	autofree char *bin = dirs_resolve(global->place.bin);
	autofree char *quoted = text_quote(global->place.bin);
	autofree char *fix = xasprintf("export PATH=\"$PATH\":%s", quoted);
	bool is_runtimes = path_within(global->job->runtime, bin), is_needed = false;

	strv_each(path, &delivery->replaced)
		is_needed |= str_eq(path_below(path, global->place.bin), path_name(path));
	dirs_on_path(&dirs);
	if (is_needed && !strv_has(&dirs, bin))
		notice_add(&delivery->notices, NOTICE_WARNING, "not_on_path", global->place.bin,
			   (is_runtimes ? versions_refresh(global->job->program) : NULL) ?: fix,
			   "the new commands are in %s, which is not on PATH", global->place.bin);
}

static int deliver(struct global *global, struct error *err)
{
	autoclear(delivery) delivery = { 0 };
	autofree char *store = mirror_path(&global->mirror, global->place.store);
	autoclose int folder = file_open_exact(store, O_PATH | O_DIRECTORY, err);

	if (folder < 0 && err->code != ENOENT)
		return -1;
	global->layout->list(store, global->place.shared, &delivery.after);
	if (choose(global, &delivery, err) < 0)
		return -1;
	note_path(global, &delivery);
	if (swap_in(&global->mirror, &delivery.replaced, &delivery.removed, err) < 0)
		return -1;
	notices_add_all(&global->job->notices, &delivery.notices);
	return 0;
}

static void finish(struct run *run, void *state)
{
	autofree struct global *global = state;
	struct error err = { 0 };

	if (!global)
		return;
	if (global->mirror.folder >= 0 && run->wait_status == 0 && !run->refused &&
	    deliver(global, &err) < 0) {
		notice_add(&global->job->notices, NOTICE_ALWAYS, "global_failed",
			   global->place.store, NULL, "nothing was changed in %s: %s",
			   global->place.store, err.text);
		run->wait_status = W_EXITCODE(err.status ? err.status : STATUS_FAILED, 0);
	}
	mirror_clear(&global->mirror);
	global_place_clear(&global->place);
	global_packages_clear(&global->before);
	strv_clear(&global->names);
}

const struct stage global_stage = { .plan = plan_global, .prepare = prepare, .finish = finish };
