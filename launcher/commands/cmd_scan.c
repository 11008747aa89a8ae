/* nvx scan: judge what a project's lockfiles hold, and install nothing. */
#include "launcher/args.h"
#include "launcher/checks/lock_origin.h"
#include "launcher/checks/osv_query.h"
#include "launcher/commands/commands.h"
#include "launcher/plan.h"
#include "launcher/report.h"
#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "lib/checks/judge.h"
#include "shims/lockfile.h"

struct scan_report {
	cJSON *object;
	cJSON *findings;
	struct strv lockfiles;
	struct strv unchecked; /* OSV gave no answer. */
	struct strv skipped; /* Private, or from no registry. */
	size_t checked;
	char *trouble;
	bool refused;
};

static void scan_report_clear(struct scan_report *report)
{
	cJSON_Delete(report->object);
	strv_clear(&report->lockfiles);
	strv_clear(&report->unchecked);
	strv_clear(&report->skipped);
	free(report->trouble);
}

static cJSON *add_finding(struct scan_report *report, const struct package *package,
			  const char *kind, bool refused)
{
	cJSON *item = json_push_object(report->findings);
	autofree char *label = package_label(package);

	cJSON_AddStringToObject(item, "package", label);
	cJSON_AddStringToObject(item, "ecosystem", ecosystem_row(package->ecosystem)->name);
	cJSON_AddStringToObject(item, "name", package->name);
	cJSON_AddStringToObject(item, "version", package->version);
	cJSON_AddStringToObject(item, "kind", kind);
	cJSON_AddBoolToObject(item, "refused", refused);
	report->refused |= refused;
	return item;
}

/* One that has @moved is still judged by its name, but a clean name says nothing of its file. */
static void add_package(struct scan_report *report, const struct check_rules *rules,
			struct answers *answers, const struct package *package, bool moved)
{
	autoclear(judgement) judgement = { 0 };

	judge_package(&judgement, rules, answers, package);
	if (moved || judge_private(rules, package))
		strv_take(&report->skipped, package_label(package));
	else if (judgement.unchecked)
		strv_take(&report->unchecked, package_label(package));
	else
		report->checked++;
	report->refused |= judgement.unchecked && rules->refuse_unavailable;
	if (judgement.blocked)
		cJSON_AddStringToObject(add_finding(report, package, "blocked", true), "summary",
					"it is in blocked_packages");
	array_each(finding, judgement.findings, judgement.finding_count) {
		const struct advisory *advisory = finding->advisory;
		cJSON *item =
			add_finding(report, package, advisory->malware ? "malware" : "advisory",
				    finding->refuses);
		autofree char *fix =
			finding->refuses ? judge_grant(rules, "advisory", advisory->id) : NULL;

		cJSON_AddStringToObject(item, "id", advisory->id);
		cJSON_AddStringToObject(item, "severity", severity_names[finding->severity]);
		cJSON_AddStringToObject(item, "summary", advisory->summary);
		cJSON_AddBoolToObject(item, "allowed", finding->allowed);
		cJSON_AddStringToObject(item, "fix", fix);
	}
}

/* Versions of a manager differ in which of its lockfiles they prefer, so all in @dir count. */
static int load_all(struct scan_report *report, struct lockfile *lockfile,
		    const struct lockfile_format *format, const char *root, const char *dir,
		    struct error *err)
{
	for (const char *const *name = format->names; *name; name++) {
		autofree char *path = path_join(dir, *name);

		if (!file_exists_in(dir, *name))
			continue;
		if (lockfile_load(lockfile, format, root, path, err) < 0)
			return error_default(err, STATUS_BAD_CONFIG);
		strv_add(&report->lockfiles, path_below(path, root));
		if (format->only_first)
			break;
	}
	return 0;
}

/* The plan of an install has the rules, the private scopes and the way out. */
static int scan_manager(struct scan_report *report, const struct manager *manager,
			const struct invocation *call, struct error *err)
{
	const struct plan_request request = { call->flags, WORDS(manager->name, LOCKFILE_VERB),
					      .any_program = true, .dry_run = true };
	autoclear(plan) plan = { 0 };
	autoclear(lockfile) lockfile = { 0 };
	autoclear(packages) moved = { 0 };
	struct check_rules *rules = &plan.gateway.checks;
	const struct project *project = &plan.job.project;

	if (plan_decide(&plan, &request, err) < 0)
		return -1;
	*err = (struct error){ 0 };
	autofree char *path = lockfile_find(manager->lockfile, project);

	if (!path)
		return 0;
	path_up(path);
	plan.for_scan = true;
	if (load_all(report, &lockfile, manager->lockfile, project->root, path, err) < 0 ||
	    plan_sandbox(&plan, err) < 0)
		return -1;
	strv_add_all(&report->skipped, strv_words(&lockfile.foreign));
	strv_add_all(&rules->private_scopes, strv_words(&rules->claimed_scopes));
	if (!plan.checks->osv_trouble && report->trouble) {
		plan.checks->osv_trouble = xstrdup(report->trouble);
		plan.checks->osv_rests = true;
	}
	answers_load(&plan.checks->answers, rules);
	osv_query(&plan.gateway, &lockfile.packages, plan.checks);
	origin_find_moved(&plan, &lockfile, &moved);
	packages_each(package, &lockfile.packages)
		add_package(report, rules, &plan.checks->answers, package,
			    table_find(&moved.table, package->key) != NULL);
	free(report->trouble);
	report->trouble = xstrdup(plan.checks->osv_trouble);
	return 0;
}

static void print_finding(const cJSON *item)
{
	const char *id = json_string(item, "id"), *summary = json_string(item, "summary");
	const char *kind = json_string(item, "kind"), *fix = json_string(item, "fix");
	const char *outcome = cJSON_IsTrue(json_get(item, "refused"))	? "refused"
			      : cJSON_IsTrue(json_get(item, "allowed")) ? "allowed"
									: "noted";

	report_line("%-8s %-9s %s%s%s%s%s", outcome,
		    str_eq(kind, "advisory") ? json_string(item, "severity") : kind,
		    json_string(item, "package"), id ? " " : "", id ? id : "", summary ? ": " : "",
		    summary ? summary : "");
	if (fix)
		report_line("         $ %s", fix);
}

static void print_text(const struct scan_report *report)
{
	autofree char *lockfiles = strv_join(&report->lockfiles, ", ");
	autofree char *skipped = strv_join(&report->skipped, ", ");
	const cJSON *item;

	cJSON_ArrayForEach(item, report->findings)
		print_finding(item);
	if (report->skipped.len)
		report_line("not checked, as private or from no registry: %s", skipped);
	if (report->unchecked.len)
		report_line("%zu not checked: %s", report->unchecked.len,
			    report->trouble ? report->trouble : "OSV gave no answer");
	report_line("%s: %zu checked, %d found", lockfiles, report->checked,
		    cJSON_GetArraySize(report->findings));
}

int cmd_scan(const struct invocation *call, struct error *err)
{
	autoclear(scan_report) report = { .object = cJSON_CreateObject() };
	bool json = false;

	report.findings = cJSON_AddArrayToObject(report.object, "findings");
	if (args_parse(call->args, (struct arg[]){ { "--json", .flag = &json }, { 0 } }, NULL, 0,
		       err) < 0)
		return -1;
	for (const struct manager *const *manager = managers; *manager; manager++)
		if ((*manager)->lockfile && scan_manager(&report, *manager, call, err) < 0)
			return -1;
	if (!report.lockfiles.len)
		return error_exit(err, STATUS_USAGE, "there is no lockfile here to scan");
	cJSON_AddBoolToObject(report.object, "refused", report.refused);
	cJSON_AddNumberToObject(report.object, "checked", (double)report.checked);
	json_add_strings(report.object, "lockfiles", &report.lockfiles);
	json_add_strings(report.object, "unchecked", &report.unchecked);
	json_add_strings(report.object, "skipped", &report.skipped);
	cJSON_AddStringToObject(report.object, "trouble", report.trouble);
	if (json)
		report_json(report.object);
	else
		print_text(&report);
	return report.refused ? STATUS_REFUSED : 0;
}
