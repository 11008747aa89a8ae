/* The files that corepack reads in a project. */
#include "shims/corepack/corepack.h"
#include "shims/package_json.h"

static const struct mark_rule rules[] = {
	{ WORDS(".corepack.env"), MARK_PLUGIN, NULL, NULL },
	{ 0 },
};

const struct project_layout corepack_layout = { &package_json_format, rules };
