/* What a contained run records in the state before its code can have a say. */
#include "launcher/stage.h"
#include "lib/base/path.h"
#include "lib/store/activation.h"
#include "lib/store/grants.h"

static int bind_tool(const struct job *job, struct error *err)
{
	const struct cmdline *cmdline = &job->cmdline;

	if (job->policy.global_tool_grants &&
	    grants_bind(NULL, cmdline->tool, cmdline->manager->ecosystem, err) < 0)
		return -1;
	if (job->policy.project_tool_grants &&
	    grants_bind(job->project.root, cmdline->tool, cmdline->manager->ecosystem, err) < 0)
		return -1;
	return 0;
}

/*
 * Where only a policy file opts the project in, the state holds it in for the run. Should the
 * command remove that file and nvx be killed before it can put it back, the hold remains.
 */
static int prepare(struct run *run, void **state, struct error *err)
{
	const struct job *job = run->job;

	if (bind_tool(job, err) < 0)
		return error_wrap(err, "cannot tie the grants of %s to its registry",
				  job->cmdline.tool);
	if (!job->policy.opted_in_by)
		return 0;

	autofree char *folder = path_parent(job->policy.opted_in_by);

	if (activation_hold(folder, 1, err) < 0)
		return error_wrap(err, "cannot note that %s has opted in", folder);
	*state = take_ptr(&folder);
	return 0;
}

static void finish(struct run *run, void *state)
{
	struct job *job = run->job;
	autofree char *folder = state;
	struct error err = { 0 };

	if (!folder)
		return;
	if (access(job->policy.opted_in_by, F_OK) < 0 || activation_hold(folder, -1, &err) < 0)
		notice_add(&job->notices, NOTICE_WARNING, "project_held", folder, "nvx disable",
			   "%s stays opted in, with or without its policy file", folder);
}

const struct stage pin_policy_stage = { .prepare = prepare, .finish = finish };
