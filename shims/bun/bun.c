#include "shims/bun/bun.h"

const struct manager bun_manager = {
	.name = "bun",
	.commands = WORDS("bun", "bunx"),
	.ecosystem = ECOSYSTEM_NPM,
	.classify = bun_classify,
	.direct = bun_direct,
	.no_scripts = WORDS("--ignore-scripts"),
	.layout = &bun_layout,
	.config = &bun_config,
	.lockfile = &bun_lockfile,
	.global = &bun_global,
	.outputs = &bun_outputs,
};
