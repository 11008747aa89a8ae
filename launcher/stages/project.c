/* The project, or a staging folder in its place. */
#include "launcher/stage.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"

static int plan_project(struct plan *plan, struct error *err)
{
	const struct project *project = &plan->job.project;

	(void)err;
	if (!project->root || plan->job.apart) {
		plan->sandbox.cwd = xstrdup(plan->sandbox.home);
		return 0;
	}
	sandbox_plan_mount(&plan->sandbox, MOUNT_WRITE, project->root, NULL, "project");
	plan->sandbox.cwd =
		xstrdup(path_within(plan->job.cwd, project->root) ? plan->job.cwd : project->cwd);
	return 0;
}

const struct stage project_stage = { .plan = plan_project };
