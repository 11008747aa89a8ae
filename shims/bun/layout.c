/* The files of Bun's projects. */
#include "lib/base/toml.h"
#include "shims/bun/bun.h"
#include "shims/package_json.h"

static const struct mark_rule rules[] = {
	{ WORDS("bunfig.toml", ".bunfig.toml"), MARK_SETTINGS, toml_parse,
	  WORDS("preload", "*.preload", "*.plugins", "macros", "*.editor", "install.security",
		"run.bun", "install.auto", "install.registry", "install.scopes", "install.ca",
		"install.cafile") },
	{ 0 },
};

const struct project_layout bun_layout = { &package_json_format, rules };
