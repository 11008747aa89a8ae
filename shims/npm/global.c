/* npm's global packages: PREFIX/lib/node_modules, each with its dependencies inside it. */
#include "shims/global.h"

#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "shims/npm/npm.h"

static void locate(const struct job *job, struct global_place *place)
{
	autofree char *prefix = global_setting(job, "prefix") ?: global_variable(job, "PREFIX") ?: path_absolute(job->runtime ?: "/usr/local/bin/node", "../..");

	place->store = path_join(prefix, "lib/node_modules");
	place->bin = path_join(prefix, "bin");
	strv_addf(&place->variables, "npm_config_prefix=%s", prefix);
}

const struct global_layout npm_global = {
	.locate = locate,
	.list = global_list_node,
	.name = global_name_node,
	.name_in = global_name_in_node,
	.place_options = WORDS("prefix"),
	.own_packages = WORDS("npm", "corepack"),
};
