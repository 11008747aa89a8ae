/* The files of Yarn's projects. */
#include "lib/base/yaml.h"
#include "lib/project/guarded_keys.h"
#include "shims/package_json.h"
#include "shims/yarn/yarn.h"

static const struct mark_rule rules[] = {
	{ WORDS(".yarn/releases", ".yarn/plugins", ".yarn/sdks", ".env.yarn"), MARK_PLUGIN, NULL,
	  NULL },
	{ WORDS(".yarn/unplugged"), MARK_PACKAGES, NULL, WORDS("unplugged", "node_modules", "@*") },
	{ WORDS(".yarnrc.yml"), MARK_SETTINGS, yaml_parse,
	  WORDS("yarnpath", "plugins", "injectenvironmentfiles", "rcfilename", "httpproxy",
		"httpsproxy", "cafilepath", "httpscafilepath", "enablestrictssl", "networksettings",
		"npmregistryserver", "npmpublishregistry", "npmauditregistry", "npmregistries",
		"npmscopes") },
	/* Any line of Yarn 1's file can set a flag or a variable. */
	{ WORDS(".yarnrc"), MARK_SETTINGS, settings_parse_lines, WORDS("*") },
	{ 0 },
};

const struct project_layout yarn_layout = { &package_json_format, rules };
