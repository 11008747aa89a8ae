/* nvx enable and nvx disable: under opt-in, choose whether a project is contained. */
#include "launcher/args.h"
#include "launcher/commands/commands.h"
#include "launcher/commands/context.h"
#include "launcher/report.h"
#include "lib/policy/search.h"
#include "lib/store/activation.h"

static int refuse_disable(const struct policy *policy, struct error *err)
{
	autofree char *file = files_user_path();

	if (policy->enforced)
		return error_exit(err, STATUS_REFUSED,
				  "cannot disable nvx: " POLICY_SYSTEM_FILE " is enforced");
	return error_exit(err, STATUS_BAD_CONFIG,
			  "nvx is on in every project; to choose for each, set activation = opt-in "
			  "under [isolation] in %s",
			  file);
}

static int choose(const struct invocation *call, bool enabled, struct error *err)
{
	const char *verb = enabled ? "enable" : "disable";
	const struct arg options[] = { { 0 } };
	autoclear(project_context) place = { 0 };

	if (args_parse(call->args, options, NULL, 0, err) < 0 ||
	    context_may_decide(verb, err) < 0 || context_load(&place, NULL, NULL, err) < 0 ||
	    context_need_project(&place, NULL, err) < 0)
		return -1;
	if (!enabled && !place.policy.opt_in)
		return refuse_disable(&place.policy, err);

	/* Under a floor, a policy file is how the administrator's rule reaches a project. */
	if (!enabled && place.policy.enforced && place.policy.opted_in_by)
		return refuse_disable(&place.policy, err);
	if (activation_set(place.project.root, enabled, err) < 0)
		return -1;
	context_record_decision(verb, enabled ? "project_enabled" : "project_disabled", NULL,
				place.project.root);
	if (!enabled)
		report_line("nvx is off in %s: installs there run uncontained.", place.shown);
	else
		report_line("nvx is on in %s%s.", place.shown,
			    place.policy.opt_in ? "" : ", as in every project");
	return 0;
}

int cmd_enable(const struct invocation *call, struct error *err)
{
	return choose(call, true, err);
}

int cmd_disable(const struct invocation *call, struct error *err)
{
	return choose(call, false, err);
}
