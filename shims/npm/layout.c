/* The files of npm's projects. The other managers of its ecosystem read these too. */
#include "lib/project/guarded_keys.h"
#include "shims/npm/npm.h"
#include "shims/package_json.h"

static const struct mark_rule rules[] = {
	{ WORDS("node_modules"), MARK_PACKAGES, NULL, WORDS("node_modules", "@*", ".*") },
	{ WORDS("package.json"), MARK_NOTED, jsonc_parse,
	  WORDS("scripts.*", "lintstaged", "simplegithooks", "husky", "volta", "packagemanager",
		"publishconfig", "devengines", "pnpm.configdependencies", "pnpm.executionenv") },
	{ WORDS(".npm-extension.*"), MARK_PLUGIN, NULL, NULL },
	{ WORDS(".npmrc"), MARK_SETTINGS, settings_parse_lines,
	  WORDS("nodeoptions", "*shell", "git", "editor", "browser", "viewer", "call", "initmodule",
		"init.module", "onloadscript", "nodegyp", "npmpath", "*pnpmfile", "*tokenhelper",
		"usenodeversion", "nodemirror*", "userconfig", "globalconfig", "prefix", "cache",
		"*proxy", "ca", "*cafile", "strictssl", "*registry", "*:auth*", "auth*",
		"*password", "extensionfile", "ignoreextension", "modulesdir") },
	{ 0 },
};

const struct project_layout npm_layout = { &package_json_format, rules };
