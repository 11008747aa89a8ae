/* The files of pnpm's projects. */
#include "lib/base/yaml.h"
#include "shims/package_json.h"
#include "shims/pnpm/pnpm.h"

static const struct mark_rule rules[] = {
	{ WORDS(".pnpmfile.*", "pnpmfile.js"), MARK_PLUGIN, NULL, NULL },
	{ WORDS("pnpm-workspace.yaml"), MARK_SETTINGS, yaml_parse,
	  WORDS("pnpmfile", "globalpnpmfile", "configdependencies", "nodeoptions", "scriptshell",
		"git", "editor", "npmpath", "nodegyp", "tokenhelper", "usenodeversion",
		"executionenv", "extrabinpaths", "extraenv", "nodedownloadmirrors", "userconfig",
		"npmrcauthfile", "proxy", "httpproxy", "httpsproxy", "ca", "cafile", "strictssl",
		"registry", "registries", "namedregistries", "modulesdir") },
	{ 0 },
};

const struct project_layout pnpm_layout = { &package_json_format, rules };
