/* nvx setup: put the hook into the shells' startup files, or take it out. */
#include "launcher/args.h"
#include "launcher/commands/commands.h"
#include "launcher/commands/context.h"
#include "launcher/report.h"
#include "launcher/shell/startup.h"
#include "lib/base/dirs.h"
#include "lib/base/text.h"

int cmd_setup(const struct invocation *call, struct error *err)
{
	bool undo = false;
	const struct arg options[] = { { "--undo", .flag = &undo }, { 0 } };
	autoclear(startup_result) result = { 0 };
	autofree char *self = text_quote(dirs_self());

	if (args_parse(call->args, options, NULL, 0, err) < 0 ||
	    context_may_decide("setup", err) < 0 ||
	    startup_edit(undo ? STARTUP_REMOVE : STARTUP_ADD, &result, err) < 0)
		return -1;
	strv_each(path, &result.changed)
		report_line("%s %s", undo ? "Took nvx out of" : "Added nvx to", path);
	if (result.problems.len) {
		autofree char *problems = strv_join(&result.problems, "; ");

		return error_set(err, "left as it was: %s%s", problems,
				 undo ? "" : " (`nvx env SHELL` prints the lines to add by hand)");
	}
	if (!result.changed.len)
		report_line("%s", undo ? "No startup file has nvx in it." : "Already set up.");
	else if (undo)
		report_line("Shells that are open keep the shims until they end.");
	else
		report_line("Open a new shell, or run: eval \"$(%s env)\"", self);
	return 0;
}
