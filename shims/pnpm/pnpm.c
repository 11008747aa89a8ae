#include "shims/pnpm/pnpm.h"

static const struct prefix_layout prefixes[] = {
	{ "bin/pnpm.cjs", false, "." },
	{ 0 },
};

const struct manager pnpm_manager = {
	.name = "pnpm",
	.commands = WORDS("pnpm", "pnpx", "pn", "pnx"),
	.ecosystem = ECOSYSTEM_NPM,
	.classify = pnpm_classify,
	.direct = pnpm_direct,
	.no_scripts = WORDS("npm_config_ignore_scripts=true", "pnpm_config_ignore_scripts=true",
			    "--config.ignore-scripts=true"),
	.prefixes = prefixes,
	.layout = &pnpm_layout,
	.config = &pnpm_config,
	.lockfile = &pnpm_lockfile,
	.global = &pnpm_global,
	.outputs = &pnpm_outputs,
};
