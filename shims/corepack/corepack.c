#include "shims/corepack/corepack.h"

const struct manager corepack_manager = {
	.name = "corepack",
	.commands = WORDS("corepack"),
	.ecosystem = ECOSYSTEM_NPM,
	.classify = corepack_classify,
	.direct = corepack_direct,
	.stand_ins = WORDS("*/corepack/dist/*"),
	.layout = &corepack_layout,
	.config = &corepack_config,
};
