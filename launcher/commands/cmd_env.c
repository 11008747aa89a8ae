/* nvx env: the shell code that reads the hook. */
#include <stdio.h>

#include "launcher/args.h"
#include "launcher/commands/commands.h"
#include "launcher/shell/hook.h"
#include "lib/base/dirs.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"

/* The shell that will read the answer is the caller, whatever $SHELL says. */
static bool called_by_fish(void)
{
	autofree char *link = xasprintf("/proc/%d/exe", getppid());
	autofree char *program = dirs_resolve(link);

	return str_eq(path_name(program), "fish");
}

int cmd_env(const struct invocation *call, struct error *err)
{
	autoclear(strv) shells = { 0 };

	if (args_parse(call->args, (struct arg[]){ { 0 } }, &shells, 1, err) < 0)
		return -1;
	const char *shell = shells.len ? path_name(shells.items[0]) : NULL;

	if (shell && !str_in(shell, WORDS("sh", "dash", "bash", "zsh", "fish")))
		return error_exit(err, STATUS_USAGE,
				  "no hook for the shell \"%s\" (use sh, bash, zsh or fish)",
				  shell);
	bool fish = shell ? str_eq(shell, "fish") : called_by_fish();
	autofree char *code = hook_code(fish ? SYNTAX_FISH : SYNTAX_SH, err);

	if (!code)
		return -1;
	fputs(code, stdout);
	return 0;
}
