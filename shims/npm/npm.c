#include "shims/npm/npm.h"

const struct manager npm_manager = {
	.name = "npm",
	.commands = WORDS("npm", "npx"),
	.ecosystem = ECOSYSTEM_NPM,
	.classify = npm_classify,
	.direct = npm_direct,
	.no_scripts = WORDS("npm_config_ignore_scripts=true"),
	.layout = &npm_layout,
	.config = &npm_config,
	.lockfile = &npm_lockfile,
	.global = &npm_global,
	.outputs = &npm_outputs,
};
