#include "launcher/local_tool.h"

#include "lib/base/dirs.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "shims/package_files.h"

int local_tool_check(struct plan *plan, struct error *err)
{
	struct job *job = &plan->job;
	const struct cmdline *cmdline = &job->cmdline;

	if (!cmdline->tool || !cmdline->tool_is_bare || !cmdline->prefers_local || job->apart ||
	    !job->project.root)
		return 0;
	autofree char *modules = package_files_find_tool(job->project.cwd, cmdline->tool);
	autofree char *real = modules ? dirs_resolve(modules) : NULL;

	if (!real || sandbox_plan_shows(&plan->sandbox, real))
		return 0;
	autofree char *shown = path_abbreviate(dirs_home(), real);
	autofree char *fix = job_grant(job, "read", real);
	bool is_projects = path_within(modules, job->project.root);

	/* Contained code can make such a link, so only a folder of packages is worth a grant. */
	notice_add(&job->notices, NOTICE_ALWAYS, "local_tool_hidden", real,
		   str_eq(path_name(real), PACKAGES_FOLDER) ? fix : NULL,
		   "the installed %s is in %s, outside the project%s", cmdline->tool, shown,
		   is_projects ? "" : ", so the registry's was used");
	if (!is_projects)
		return 0;
	return error_exit(err, STATUS_REFUSED,
			  "%s was not run: it would fetch another version of %s",
			  job->argv.items[0], cmdline->tool);
}
