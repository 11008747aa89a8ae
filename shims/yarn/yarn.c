#include "shims/yarn/yarn.h"

#include "shims/yarn/release.h"

/* Later Yarns refuse to start with this variable. */
static const char *no_classic_scripts(const struct job *job)
{
	return yarn_is_berry(job) ? NULL : "YARN_IGNORE_SCRIPTS=true";
}

static const struct prefix_layout prefixes[] = {
	{ "lib/cli.js", false, "bin lib package.json preinstall.js" },
	{ 0 },
};

const struct manager yarn_manager = {
	.name = "yarn",
	.commands = WORDS("yarn", "yarnpkg"),
	.ecosystem = ECOSYSTEM_NPM,
	.classify = yarn_classify,
	.direct = yarn_direct,
	.no_scripts = WORDS("YARN_ENABLE_SCRIPTS=false"),
	.no_scripts_here = no_classic_scripts,
	.prefixes = prefixes,
	.runtime_wrappers = WORDS("*/yarn--*/node", "*/xfs-*/node"),
	.layout = &yarn_layout,
	.config = &yarn_config,
	.lockfile = &yarn_lockfile,
	.global = &yarn_global,
	.outputs = &yarn_outputs,
};
