/* What keeps a direct npm command from installing. */
#include "shims/direct.h"
#include "lib/base/str.h"
#include "shims/npm/npm.h"

static bool works_on_members(const struct job *job)
{
	autofree char *nearest = direct_nearest(job->project.cwd, "package.json");

	return verdict_has(&job->verdict, "workspace workspaces") ||
	       (job->project.root && nearest && strlen(nearest) > strlen(job->project.root));
}

/* These two end with an install, to bring the lockfile up to date. It is run by itself. */
static void split_off_install(const struct job *job, struct direct_plan *plan)
{
	const struct verdict *verdict = &job->verdict;

	if (verdict_has(verdict, "workspaces-update")) {
		plan->contain = "--workspaces-update installs";
		return;
	}
	strv_add(&plan->env, "npm_config_workspaces_update=false");
	if (verdict_option(verdict, "workspaces-update") || verdict_has(verdict, "usage") ||
	    str_eq(getenv("npm_config_workspaces_update"), "false") || !works_on_members(job))
		return;
	direct_command(job, &plan->after);
	strv_add_all(&plan->after,
		     WORDS("install", "--no-audit", "--no-fund", "--prefix", job->project.root));
	if (verdict_has(verdict, "ignore-scripts"))
		strv_add(&plan->after, "--ignore-scripts");
}

void npm_direct(const struct job *job, struct direct_plan *plan)
{
	const struct verdict *verdict = &job->verdict;

	if (!verdict->direct)
		direct_insert_flag(job, plan, "--yes=false");
	else if (verdict->class == CLASS_CONFIG && str_in(verdict->verb, WORDS("version", "init")))
		split_off_install(job, plan);
	direct_hold_corepack(job, plan);
}
