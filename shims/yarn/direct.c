/* What keeps a direct Yarn command, and the yarn in its scripts, from installing. */
#include "shims/direct.h"
#include "lib/base/dirs.h"
#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/str.h"
#include "shims/yarn/yarn.h"

bool yarn_is_berry(const struct job *job)
{
	autofree char *settings = direct_nearest(job->project.cwd, ".yarnrc.yml");

	return direct_major_version(job) >= 2 || (settings && !str_eq(settings, dirs_home()));
}

/* Yarn 2+ ends these with an install. A new project has nothing to install. */
static bool ends_with_install(const struct job *job)
{
	const struct verdict *verdict = &job->verdict;

	return ((str_eq(verdict->verb, "version") && verdict->operands.len) ||
		(str_eq(verdict->verb, "init") && job->project.has_manifest)) &&
	       yarn_is_berry(job);
}

/* Queries of Yarn 1, which for Yarn 2+ are scripts of the project's. */
static const char *const scripts_in_berry[] = { "check", "licenses", NULL };

static bool fetches(const struct job *job)
{
	const struct verdict *verdict = &job->verdict;

	if (str_eq(verdict->verb, "info"))
		return verdict_has(verdict, "manifest cache");
	return str_in(verdict->verb, scripts_in_berry) && !yarn_is_berry(job);
}

static void preload(struct direct_plan *plan)
{
	autoclear(buf) option = { 0 };

	buf_add_str(&option, "--require \"");
	for (const char *c = dirs_prefix(); *c; c++)
		buf_addf(&option, "%s%c", strchr("\"\\", *c) ? "\\" : "", *c);
	buf_add_str(&option, "/libexec/nvx/yarn-scripts.cjs\"");
	direct_extend(plan, "NODE_OPTIONS", buf_str(&option));
}

void yarn_direct(const struct job *job, struct direct_plan *plan)
{
	if (ends_with_install(job))
		plan->contain = "Yarn 2 and later end this command with an install";
	if (fetches(job))
		plan->contain =
			"Yarn fetches packages for this command, and may prepare those from git";
	if (job->verdict.class != CLASS_INFO || str_in(job->verdict.verb, scripts_in_berry))
		preload(plan);
	direct_hold_corepack(job, plan);
}
