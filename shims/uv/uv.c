#include "shims/uv/uv.h"

#include "lib/base/str.h"

/* `uv pip` does not read the variable, and refuses to be told the same thing in two ways. */
static const char *no_pip_builds(const struct job *job)
{
	const struct cmdline *cmdline = &job->cmdline;

	if (!str_in(cmdline->verb, WORDS("pip install", "pip sync", "pip compile")) ||
	    str_eq(cmdline_option(cmdline, "only-binary"), ":all:"))
		return NULL;
	return "--no-build";
}

const struct manager uv_manager = {
	.name = "uv",
	.commands = WORDS("uv", "uvx", "pyx"),
	.ecosystem = ECOSYSTEM_PYPI,
	.classify = uv_classify,
	.direct = uv_direct,
	.no_scripts = WORDS("UV_NO_BUILD=1"),
	.no_scripts_here = no_pip_builds,
	.layout = &uv_layout,
	.config = &uv_config,
	.lockfile = &uv_lockfile,
	.global = &uv_global,
	.outputs = &uv_outputs,
};
