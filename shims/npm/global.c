/* npm's global packages: PREFIX/lib/node_modules, each with its dependencies inside it. */
#include "shims/global.h"

#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "shims/npm/npm.h"

static char *find_prefix(const struct job *job)
{
	autofree char *built_in = path_absolute(job->real_program ?: "/", "../../npmrc");
	autofree char *users = global_folder(
		job, &(struct global_setting){ "userconfig",
					       .variables = WORDS("npm_config_userconfig",
								  "NPM_CONFIG_USERCONFIG") });
	autofree char *usual =
		global_folder(job, &(struct global_setting){ .variables = WORDS("PREFIX") })
			?: path_absolute(job->runtime ?: "/usr/local/bin/node", "../..");
	autofree char *machines = path_join(usual, "etc/npmrc");
	const struct global_setting prefix = { "prefix",
					       WORDS("npm_config_prefix", "NPM_CONFIG_PREFIX"),
					       WORDS(users ? users : ".npmrc", machines, built_in),
					       WORDS("prefix") };

	return global_folder(job, &prefix) ?: take_ptr(&usual);
}

static void locate(const struct job *job, struct global_place *place)
{
	autofree char *prefix = find_prefix(job);

	place->store = path_join(prefix, "lib/node_modules");
	place->bin = path_join(prefix, "bin");
	strv_addf(&place->variables, "npm_config_prefix=%s", prefix);
}

const struct global_layout npm_global = {
	.locate = locate,
	.list = global_list_node,
	.name = global_name_node,
	.place_options = WORDS("prefix"),
	.own_packages = WORDS("npm", "corepack"),
};
