#include "shims/yarn/yarn.h"

const struct manager yarn_manager = {
	.name = "yarn",
	.commands = WORDS("yarn", "yarnpkg"),
	.ecosystem = ECOSYSTEM_NPM,
	.classify = yarn_classify,
	.direct = yarn_direct,
	.no_scripts = WORDS("YARN_ENABLE_SCRIPTS=false"),
	.layout = &yarn_layout,
	.config = &yarn_config,
	.lockfile = &yarn_lockfile,
	.global = &yarn_global,
};
