/* What the lockfile holds: a manager may have that in place, or lock it and fetch nothing. */
#include <sys/stat.h>

#include "launcher/checks/ignore_scripts.h"
#include "launcher/checks/osv_query.h"
#include "launcher/stage.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "lib/checks/judge.h"
#include "shims/lockfile.h"

struct watched {
	struct stat before; /* Zero when there was no lockfile. */
	bool unsettled; /* It held malware, or what OSV had not answered for. */
	bool scripts_off;
};

static char *find_lockfile(const struct job *job, struct stat *st)
{
	char *path = lockfile_find(job->cmdline.manager->lockfile, &job->project);

	if (!path || stat(path, st) < 0)
		*st = (struct stat){ 0 };
	return path;
}

/* Whether the manager leaves @package out here. Only malware is worth reading @graph for. */
static bool is_left_out(const struct job *job, struct lock_graph *graph,
			const struct package *package)
{
	const struct lockfile_format *format = job->cmdline.manager->lockfile;
	autofree char *path = graph->dir ? NULL : lockfile_find(format, &job->project);
	autoclear(lockfile) lockfile = { .graph = graph };
	struct error err;

	if (path) {
		if (lockfile_load(&lockfile, format, job->project.root, path, &err) < 0)
			lock_graph_clear(graph);
		graph->dir = path_parent(path);
	}
	return lock_graph_skips(graph, package);
}

/* A scope that the project alone calls private is asked about only once it is served. */
static void ask_about_public(struct run *run, const struct packages *locked)
{
	struct gateway_spec *spec = &run->plan->gateway;
	autoclear(packages) public = { 0 };

	packages_each(package, locked)
		if (!package_in_scopes(package, &spec->checks.claimed_scopes))
			packages_add(&public, package->ecosystem, package->name, package->version);
	osv_query(spec, &public, &run->answers);
}

/* Refuse the run for the malware in @locked, and name what OSV does not answer for. */
static void judge_all(struct run *run, const struct packages *locked, bool ask)
{
	struct notices *notices = &run->job->notices;
	const struct check_rules *rules = &run->plan->gateway.checks;
	autoclear(lock_graph) graph = { 0 };

	if (ask)
		ask_about_public(run, locked);
	packages_each(package, locked) {
		autoclear(judgement) judgement = { 0 };
		autofree char *label = package_label(package);

		judge_package(&judgement, rules, &run->answers, package);
		if (judge_is_malware(&judgement) && is_left_out(run->job, &graph, package)) {
			notice_add(notices, NOTICE_WARNING, "malware_not_installed", label, NULL,
				   "the lockfile holds %s, which is known malware (%s); it is not "
				   "installed here, but may be on another platform",
				   label, judgement.findings->advisory->id);
		} else if (judge_is_malware(&judgement)) {
			run->refused |= judge_notices(notices, rules, &judgement, package, NULL);
			notice_add(
				notices, NOTICE_ALWAYS, "malware_locked", label, NULL,
				"the lockfile holds %s, and it may be installed already: remove it",
				label);
		} else if (ask && judgement.unchecked &&
			   !package_in_scopes(package, &rules->claimed_scopes)) {
			run->refused |=
				judge_notice_unchecked(notices, rules, label, rules->osv_trouble);
		}
	}
}

/* An install may be what removes the malware, so it runs, but without scripts. */
static void prepare_install(struct run *run, const struct packages *locked, struct watched *watched)
{
	struct gateway_spec *spec = &run->plan->gateway;
	autoclear(lock_graph) graph = { 0 };

	packages_each(package, locked) {
		autoclear(judgement) judgement = { 0 };

		judge_package(&judgement, &spec->checks, &run->answers, package);
		watched->scripts_off |=
			judge_is_malware(&judgement) && !is_left_out(run->job, &graph, package);
		watched->unsettled |= judge_is_malware(&judgement) || judgement.unchecked;
		spec->start_early |= judgement.unchecked && !spec->checks.osv_trouble;
	}
	watched->scripts_off &= !run->job->policy.enforce_ignore_scripts;
	if (watched->scripts_off)
		scripts_turn_off(run->plan);
}

static int prepare_locked(struct run *run, void **state, struct error *err)
{
	const struct job *job = run->job;
	autoclear(packages) locked = { 0 };

	packages_parse(&locked, run->plan->gateway.checks.locked);
	if (job->cmdline.class == CLASS_REBUILD) {
		judge_all(run, &locked, true);
	} else if (job->cmdline.class == CLASS_INSTALL && job->project.root && !job->apart &&
		   job->cmdline.manager->lockfile) {
		struct watched *watched = *state = xcalloc(1, sizeof(*watched));

		free(find_lockfile(job, &watched->before));
		prepare_install(run, &locked, watched);
	}
	return run->refused ? error_exit(err, STATUS_REFUSED, "%s was not run", job->argv.items[0])
			    : 0;
}

static bool is_same(const struct stat *a, const struct stat *b)
{
	return a->st_ino == b->st_ino && a->st_size == b->st_size &&
	       a->st_ctim.tv_sec == b->st_ctim.tv_sec && a->st_ctim.tv_nsec == b->st_ctim.tv_nsec;
}

/* Whether the gateway has waited for OSV in vain. One such wait is enough. */
static bool osv_has_failed(const struct notices *notices)
{
	array_each(notice, notices->items, notices->len)
		if (str_eq(notice->event, "package_unchecked"))
			return true;
	return false;
}

static void finish_locked(struct run *run, void *state)
{
	autofree struct watched *watched = state;
	struct job *job = run->job;

	if (!watched || run->refused || run->wait_status < 0)
		return;
	struct stat now;
	autofree char *path = find_lockfile(job, &now);
	autoclear(lockfile) lockfile = { 0 };
	struct error err = { 0 };

	if (path && (watched->unsettled || !is_same(&watched->before, &now))) {
		if (lockfile_load(&lockfile, job->cmdline.manager->lockfile, job->project.root,
				  path, &err) < 0)
			lockfile_notice_unread(&job->notices, NOTICE_WARNING, path, &err);
		answers_load(&run->answers, &run->plan->gateway.checks);
		run->plan->gateway.checks.osv_rests |= osv_has_failed(&job->notices);
		judge_all(run, &lockfile.packages, run->wait_status == 0);
	}
	if (watched->scripts_off && !run->refused)
		notice_add(&job->notices, NOTICE_WARNING, "scripts_skipped", NULL, NULL,
			   "install scripts were off, since the lockfile held malware; remove the "
			   "installed packages and install again");
}

const struct stage check_lockfile_stage = { .prepare = prepare_locked, .finish = finish_locked };
