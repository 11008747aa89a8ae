#include "launcher/commands/commands.h"
#include "launcher/launch.h"
#include "lib/base/str.h"

int cmd_run(const struct invocation *call, struct error *err)
{
	const char *const *argv = call->args + str_eq(call->args[0], "--");

	if (!*argv)
		return error_exit(err, STATUS_USAGE, "usage: nvx [FLAGS] run PROGRAM ...");
	if (argv == call->args && str_starts(*argv, "-"))
		return error_exit(err, STATUS_USAGE,
				  "flags go before `run`: nvx %s run PROGRAM ...", *argv);
	return launch(
		&(struct plan_request){ .flags = call->flags, .argv = argv, .any_program = true },
		err);
}
