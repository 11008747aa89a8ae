#include "shims/npm/npm.h"

static const struct prefix_layout prefixes[] = {
	{ "include/node", true, "lib/node_modules" },
	{ "lib/node_modules", true, "lib/node_modules" },
	{ "bin/npm-cli.js", false, "." }, /* By itself, as Volta keeps it. */
	{ 0 },
};

const struct manager npm_manager = {
	.name = "npm",
	.commands = WORDS("npm", "npx"),
	.ecosystem = ECOSYSTEM_NPM,
	.classify = npm_classify,
	.direct = npm_direct,
	.no_scripts = WORDS("npm_config_ignore_scripts=true"),
	.prefixes = prefixes,
	.in_runtime = "lib/node_modules/npm/bin/npm-cli.js",
	.layout = &npm_layout,
	.config = &npm_config,
	.lockfile = &npm_lockfile,
	.global = &npm_global,
	.outputs = &npm_outputs,
};
