/* Secrets and auto-run files, in the project and in each other project that is granted. */
#include "launcher/guard/external_files.h"
#include "launcher/guard/git_hooks.h"
#include "launcher/guard/guard.h"
#include "launcher/guard/protect.h"
#include "launcher/guard/rollback.h"
#include "launcher/guard/secret_watch.h"
#include "lib/base/dirs.h"
#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "lib/project/hardlinks.h"
#include "lib/store/quarantine.h"
#include "shims/intent.h"

/* The project comes first. */
static void find_projects(const struct plan *plan, struct strv *roots)
{
	const struct sandbox_plan *sandbox = &plan->sandbox;
	const char *own = plan->job.project.root;
	size_t count;
	autofree const struct mount **mounts = sandbox_plan_order(sandbox, &count);

	if (own && sandbox_plan_shows(sandbox, own))
		strv_add(roots, own);
	array_each(mount, mounts, count) {
		const char *dir = (*mount)->target;
		bool is_new = mount_in_place(*mount) && (*mount)->role == ROLE_GRANT &&
			      !project_is_common_ground(dir) && project_has_sign(dir);

		strv_each(root, roots)
			is_new = is_new && !path_within(dir, root) && !path_within(root, dir);
		if (is_new)
			strv_add(roots, dir);
	}
}

static int plan_guard(struct plan *plan, struct error *err)
{
	autoclear(strv) roots = { 0 };

	find_projects(plan, &roots);
	strv_each(root, &roots)
		if (protect_project(plan, root, err) < 0)
			return -1;
	if (strv_has(&roots, plan->job.project.root ?: "")) {
		git_hooks_plan(plan);
		external_show_settings(plan);
	}
	return external_check_packages(plan, err);
}

static int prepare(struct run *run, void **state, struct error *err)
{
	const struct plan *plan = run->plan;

	(void)state;
	array_each(inventory, plan->inventories, plan->inventory_count) {
		ssize_t copied = hardlinks_break(inventory, run->cache, err);

		if (copied < 0)
			return -1;
		dir_cache_store(&inventory->dir_cache, inventory->dir_cache_path);
		if (copied)
			notice_add(&run->job->notices, NOTICE_VERBOSE, "unshared", inventory->root,
				   NULL,
				   "%zd installed files were hard links to files outside the "
				   "project, and are now copies",
				   copied);
	}
	return 0;
}

static unsigned flags_of(const struct run *run)
{
	const struct job *job = run->job;

	return (!sandbox_can(run->sandbox, SANDBOX_MOUNT) ? BASELINE_WRITABLE : 0) |
	       (intent_scaffolds(job) ? BASELINE_SCAFFOLDS : 0) |
	       (job->cmdline.sets_up_manager ? BASELINE_SETS_UP : 0) |
	       (run->plan->sandbox.publish_listeners ? BASELINE_MAY_SERVE : 0);
}

static void add_granted(struct strv *granted, const char *root, const char *given)
{
	autofree char *grant = protect_grant_in(root, given);

	if (grant)
		strv_add_new(granted, path_below(grant, root));
}

void guard_add_grant(struct run *run, const char *path)
{
	for (size_t i = 0; run->guard && i < run->guard->count; i++)
		add_granted(&run->guard->projects[i].before.granted,
			    run->guard->projects[i].before.root, path);
}

const struct baseline *guard_baseline(const struct run *run, const char *path)
{
	for (size_t i = 0; run->guard && i < run->guard->count; i++)
		if (path_within(path, run->guard->projects[i].before.root))
			return &run->guard->projects[i].before;
	return NULL;
}

static int begin(struct run *run, const struct inventory *inventory,
		 struct guarded_project *guarded, struct error *err)
{
	struct job *job = run->job;
	const char *word = job->cmdline.tool ? job->cmdline.tool : job->cmdline.verb;
	autoclear(buf) notes = { 0 };
	struct error cause = { 0 };

	/* Not the whole line: its words may hold a secret. */
	guarded->before.command =
		xasprintf("%s%s%s", job->argv.items[0], word ? " " : "", word ?: "");
	guarded->before.flags = flags_of(run);
	guarded->before.last_held = quarantine_last();
	strv_each(given, &job->policy.allow_write)
		add_granted(&guarded->before.granted, inventory->root, given);
	if (baseline_take(&guarded->before, inventory, err) < 0)
		return -1;
	baseline_store(&guarded->before, &notes);
	if (journal_begin(&guarded->journal, &notes, &cause) < 0)
		notice_add(&job->notices, NOTICE_WARNING, "no_journal", NULL, NULL,
			   "had nvx been killed, what this run wrote would not be checked: %s",
			   cause.text);
	return 0;
}

static int start(struct run *run, void **state, struct error *err)
{
	const struct plan *plan = run->plan;

	/* A project that is only read has no inventory, and either tier can hide in it. */
	if (!plan->inventory_count || sandbox_can(run->sandbox, SANDBOX_MOUNT))
		protect_name_covered(plan, &run->job->notices);
	if (!plan->inventory_count)
		return 0;
	struct secret_watch *watch = *state = run->guard = xcalloc(1, sizeof(*watch));

	*watch = (struct secret_watch){ .run = run, .timer = -1, .changes = -1 };
	if (!sandbox_can(run->sandbox, SANDBOX_MOUNT))
		protect_name_exposed(plan, &run->job->notices);
	array_each(inventory, plan->inventories, plan->inventory_count)
		if (begin(run, inventory, array_push(watch->projects, watch->count), err) < 0)
			return -1;
	return secret_watch_start(watch, err);
}

static void finish(struct run *run, void *state)
{
	autofree struct secret_watch *watch = state;
	struct job *job = run->job;

	if (!watch)
		return;
	run->guard = NULL;
	secret_watch_stop(watch);
	array_each(guarded, watch->projects, watch->count) {
		if (run->wait_status == 0 && str_eq(guarded->before.root, job->project.root))
			git_hooks_report(job, &guarded->before);
		if (guarded->before.root) {
			rollback_run(
				&guarded->before, &guarded->journal,
				run->plan->inventories[guarded - watch->projects].dir_cache_path,
				job);
			external_report_packages(run->plan, &job->notices, &guarded->before);
		}
		baseline_clear(&guarded->before);
	}
	free(watch->projects);
}

const struct stage guard_stage = {
	.plan = plan_guard,
	.prepare = prepare,
	.start = start,
	.finish = finish,
};
