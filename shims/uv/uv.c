#include "shims/uv/uv.h"

const struct manager uv_manager = {
	.name = "uv",
	.commands = WORDS("uv", "uvx", "pyx"),
	.ecosystem = ECOSYSTEM_PYPI,
	.classify = uv_classify,
	.direct = uv_direct,
	.no_scripts = WORDS("UV_NO_BUILD=1", "--no-build"),
	.no_scripts_verbs = WORDS("pip install", "pip sync", "pip compile"),
	.layout = &uv_layout,
	.config = &uv_config,
	.lockfile = &uv_lockfile,
	.global = &uv_global,
};
