#include "launcher/checks/scripts.h"

#include "lib/base/env.h"
#include "lib/base/str.h"

void scripts_turn_off(struct plan *plan)
{
	const struct verdict *verdict = &plan->job.verdict;
	const struct manager *manager = verdict->manager;
	bool takes_flags =
		manager->no_scripts_verbs
			? str_in(verdict->verb, manager->no_scripts_verbs)
			: verdict->class == CLASS_INSTALL || verdict->class == CLASS_GLOBAL;
	const char *more = manager->no_scripts_here ? manager->no_scripts_here(&plan->job) : NULL;

	if (more)
		env_put(&plan->sandbox.env, more);
	for (const char *const *word = manager->no_scripts; word && *word; word++) {
		if (**word != '-')
			env_put(&plan->sandbox.env, *word);
		else if (takes_flags && !strv_has(&plan->sandbox.argv, *word))
			strv_add(&plan->sandbox.argv, *word);
	}
}

int scripts_forbid(struct plan *plan, struct error *err)
{
	const struct verdict *verdict = &plan->job.verdict;

	if (str_eq(verdict_option(verdict, "ignore-scripts"), "false") ||
	    verdict_has(verdict, "no-ignore-scripts") || verdict->class == CLASS_REBUILD)
		return error_exit(
			err, STATUS_REFUSED,
			"enforce_ignore_scripts is set, and the command asks for scripts");
	scripts_turn_off(plan);
	return 0;
}
