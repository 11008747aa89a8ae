/* Packages that need not pass the gateway: those in the cache, and those that are installed. */
#include "launcher/checks/ask.h"
#include "launcher/stage.h"
#include "lib/base/mem.h"
#include "lib/base/tree.h"
#include "lib/checks/judge.h"
#include "lib/checks/served.h"
#include "lib/checks/summary.h"
#include "lib/store/cache.h"
#include "shims/lockfile.h"

static bool is_malware(const struct judgement *judgement)
{
	return judgement->findings && judgement->findings->refuses &&
	       judgement->findings->advisory->malware;
}

/* Managers spread one package over many files, so all of the cache goes. */
static int discard(struct run *run, const struct package *package, bool malware, struct error *err)
{
	autofree char *label = package_label(package);

	if (tree_remove(run->cache, CACHE_DATA, err) < 0)
		return error_wrap(err, "cannot discard the cache that holds %s", label);
	served_forget(run->plan->gateway.checks.record_dir);
	notice_add(&run->plan->job.notices, malware ? NOTICE_ALWAYS : NOTICE_VERBOSE,
		   "cache_discarded", label, NULL, "discarded the cache, which held %s: it is %s",
		   label, malware ? "now known as malware" : "refused by the settings");
	return 0;
}

static int judge_cache(struct run *run, const struct packages *served,
		       const struct answers *answers, struct error *err)
{
	const struct check_rules *rules = &run->plan->gateway.checks;
	autoclear(packages) unchecked = { 0 };

	packages_each(package, served) {
		autoclear(judgement) judgement = { 0 };

		judge_package(&judgement, rules, answers, package);
		if (judgement.refused)
			return discard(run, package, is_malware(&judgement), err);
		if (judgement.unchecked)
			packages_add(&unchecked, package->ecosystem, package->name,
				     package->version);
	}
	packages_each(package, &unchecked) {
		autofree char *label = package_label(package);

		run->refused = judge_notice_unchecked(&run->plan->job.notices, rules, label,
						      rules->osv_trouble);
	}
	return run->refused ? error_exit(err, STATUS_REFUSED, "%s was not run",
					 run->plan->job.argv.items[0])
			    : 0;
}

/* *@state is set if the lockfile is to be looked at again afterwards. */
static int prepare_recheck(struct run *run, void **state, struct error *err)
{
	struct gateway_spec *spec = &run->plan->gateway;
	const struct check_rules *rules = &spec->checks;
	autoclear(packages) served = { 0 };
	autoclear(packages) locked = { 0 };
	autoclear(answers) answers = { 0 };

	if (served_read(rules->record_dir, &served, err) < 0)
		return error_wrap(err,
				  "cannot tell what the cache holds (`nvx cleanup` may mend it)");
	if (rules->installs_locked)
		packages_parse(&locked, rules->locked);
	if (!served.table.len && !locked.table.len)
		return 0;
	answers_load(&answers, rules);
	ask_osv(spec, &served, &answers);
	packages_each(package, &locked) {
		autoclear(judgement) judgement = { 0 };

		judge_package(&judgement, rules, &answers, package);
		spec->start_early |= judgement.unchecked && !rules->osv_trouble;
		if (is_malware(&judgement) || spec->start_early)
			*state = run;
	}
	return judge_cache(run, &served, &answers, err);
}

/* An install that finds malware already in place fetches nothing, and would end in silence. */
static void judge_lockfile(struct run *run)
{
	struct job *job = &run->plan->job;
	const struct check_rules *rules = &run->plan->gateway.checks;
	const struct lockfile_format *format = job->verdict.manager->lockfile;
	autofree char *path = lockfile_find(format, &job->project);
	autoclear(lockfile) lockfile = { 0 };
	autoclear(answers) answers = { 0 };
	struct error err;

	if (!path || lockfile_load(&lockfile, format, job->project.root, path, &err) < 0)
		return;
	answers_load(&answers, rules);
	packages_each(package, &lockfile.packages) {
		autoclear(judgement) judgement = { 0 };

		judge_package(&judgement, rules, &answers, package);
		if (!is_malware(&judgement))
			continue;
		autofree char *label = package_label(package);

		run->refused = judge_notices(&job->notices, rules, &judgement, package, NULL);
		notice_add(&job->notices, NOTICE_ALWAYS, "malware_locked", label, NULL,
			   "the lockfile holds %s, and it may be installed already: remove it",
			   label);
	}
}

static void finish_recheck(struct run *run, void *state)
{
	if (state && !run->refused && run->wait_status >= 0)
		judge_lockfile(run);
	summary_add(&run->plan->job.notices, &run->plan->gateway.checks);
}

const struct stage recheck_stage = { .prepare = prepare_recheck, .finish = finish_recheck };
