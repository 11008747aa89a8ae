#include "launcher/checks/ignore_scripts.h"

#include "lib/base/env.h"
#include "lib/base/str.h"
#include "shims/intent.h"

/* As the last of the manager's flags, so before any "--". */
static void add_flag(struct strv *argv, const char *flag)
{
	int end = str_index("--", strv_words(argv));

	if (strv_has(argv, flag))
		return;
	strv_add(argv, flag);
	for (size_t i = argv->len - 1; end >= 0 && i > (size_t)end; i--) {
		char *moved = argv->items[i];

		argv->items[i] = argv->items[i - 1];
		argv->items[i - 1] = moved;
	}
}

static void add_word(struct sandbox_plan *sandbox, const char *word)
{
	if (*word == '-')
		add_flag(&sandbox->argv, word);
	else
		env_put(&sandbox->env, word);
}

void scripts_turn_off(struct plan *plan)
{
	const struct cmdline *cmdline = &plan->job.cmdline;
	const struct manager *manager = cmdline->manager;
	bool installs = cmdline->class == CLASS_INSTALL || cmdline->class == CLASS_GLOBAL;
	const char *more = manager->no_scripts_here ? manager->no_scripts_here(&plan->job) : NULL;

	if (more)
		add_word(&plan->sandbox, more);
	for (const char *const *word = manager->no_scripts; word && *word; word++)
		if (**word != '-' || installs)
			add_word(&plan->sandbox, *word);
}

int scripts_forbid(struct plan *plan, struct error *err)
{
	if (intent_wants_scripts(&plan->job.cmdline))
		return error_exit(
			err, STATUS_REFUSED,
			"enforce_ignore_scripts is set, and the command asks for scripts");
	scripts_turn_off(plan);
	return 0;
}
