/* Secrets and auto-run files, in the project and in each other project that is granted. */
#include "launcher/guard/hooks.h"
#include "launcher/guard/outside.h"
#include "launcher/guard/protect.h"
#include "launcher/guard/settle.h"
#include "launcher/guard/watch.h"
#include "launcher/report.h"
#include "lib/base/dirs.h"
#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "lib/project/unshare.h"
#include "lib/store/quarantine.h"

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
		bool is_new = mount_in_place(*mount) && str_eq((*mount)->why, "grant") &&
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
		hooks_plan(plan);
		outside_show_settings(plan);
	}
	return outside_check_packages(plan, err);
}

static int prepare(struct run *run, void **state, struct error *err)
{
	struct plan *plan = run->plan;

	(void)state;
	array_each(survey, plan->surveys, plan->survey_count) {
		ssize_t copied = unshare_packages(survey, run->cache, err);

		if (copied < 0)
			return -1;
		memo_store(&survey->memo, survey->memo_path);
		if (copied)
			notice_add(&plan->job.notices, NOTICE_VERBOSE, "unshared", survey->root,
				   NULL,
				   "%zd installed files were hard links to files outside the "
				   "project, and are now copies",
				   copied);
	}
	return 0;
}

static unsigned flags_of(const struct run *run)
{
	const struct job *job = &run->plan->job;

	return (sandbox_tier(run->sandbox) == TIER_LANDLOCK ? BASELINE_WRITABLE : 0) |
	       (protect_scaffolds(job) ? BASELINE_SCAFFOLDS : 0) |
	       (job->verdict.sets_up_manager ? BASELINE_SETS_UP : 0) |
	       (run->plan->sandbox.publish_listeners ? BASELINE_MAY_SERVE : 0);
}

static void list_granted(const struct job *job, const char *root, struct strv *granted)
{
	strv_each(given, &job->policy.allow_write) {
		autofree char *grant = protect_grant_in(root, given);

		if (grant)
			strv_add(granted, path_below(grant, root));
	}
}

static int begin(struct run *run, const struct survey *survey, struct ward *ward, struct error *err)
{
	struct job *job = &run->plan->job;
	const char *word = job->verdict.tool ? job->verdict.tool : job->verdict.verb;
	autoclear(buf) notes = { 0 };
	struct error cause = { 0 };

	/* Not the whole line: its words may hold a secret. */
	ward->before.command = xasprintf("%s%s%s", job->argv.items[0], word ? " " : "", word ?: "");
	ward->before.flags = flags_of(run);
	ward->before.last_held = quarantine_last();
	list_granted(job, survey->root, &ward->before.granted);
	if (baseline_take(&ward->before, survey, err) < 0)
		return -1;
	baseline_store(&ward->before, &notes);
	if (journal_begin(&ward->journal, &notes, &cause) < 0)
		notice_add(&job->notices, NOTICE_WARNING, "no_journal", NULL, NULL,
			   "had nvx been killed, what this run wrote would not be checked: %s",
			   cause.text);
	return 0;
}

static int start(struct run *run, void **state, struct error *err)
{
	struct plan *plan = run->plan;

	if (!plan->survey_count)
		return 0;
	struct watch *watch = *state = xcalloc(1, sizeof(*watch));

	*watch = (struct watch){ .run = run, .timer = -1, .changes = -1 };
	if (sandbox_tier(run->sandbox) == TIER_LANDLOCK)
		protect_name_exposed(plan);
	/* A dev server may run for the rest of the day. */
	report_early(&plan->job.notices, "secret_hidden");
	array_each(survey, plan->surveys, plan->survey_count)
		if (begin(run, survey, array_push(watch->wards, watch->count), err) < 0)
			return -1;
	return watch_start(watch, err);
}

static void finish(struct run *run, void *state)
{
	autofree struct watch *watch = state;
	struct job *job = &run->plan->job;

	if (!watch)
		return;
	watch_stop(watch);
	array_each(ward, watch->wards, watch->count) {
		if (run->wait_status == 0 && str_eq(ward->before.root, job->project.root))
			hooks_report(job, &ward->before);
		if (ward->before.root) {
			settle_run(&ward->before, &ward->journal,
				   run->plan->surveys[ward - watch->wards].memo_path, job);
			outside_report_packages(run->plan, &ward->before);
		}
		baseline_clear(&ward->before);
	}
	free(watch->wards);
}

const struct stage guard_stage = {
	.plan = plan_guard,
	.prepare = prepare,
	.start = start,
	.finish = finish,
};
