/* Bun's global packages: one project under BUN_INSTALL. */
#include "shims/global.h"

#include "lib/base/dirs.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "shims/bun/bun.h"

static const struct global_setting store = { NULL, WORDS("BUN_INSTALL_GLOBAL_DIR"),
					     WORDS(".bunfig.toml"), WORDS("globalDir") };
static const struct global_setting bin = { NULL, WORDS("BUN_INSTALL_BIN"), WORDS(".bunfig.toml"),
					   WORDS("globalBinDir") };

static void locate(const struct job *job, struct global_place *place)
{
	autofree char *base = dirs_xdg("XDG_CACHE_HOME", "");
	autofree char *home =
		global_folder(job, &(struct global_setting){ .variables = WORDS("BUN_INSTALL") })
			?: path_join(base, ".bun");
	autofree char *project = global_folder(job, &store) ?: path_join(home, "install/global");

	/* A link is registered in node_modules, and not in the manifest. */
	place->shared = !str_in(job->verdict.verb, WORDS("link", "unlink"));
	place->store = path_join(project, place->shared ? "" : "node_modules");
	place->bin = global_folder(job, &bin) ?: path_join(home, "bin");
	strv_addf(&place->variables, "BUN_INSTALL_GLOBAL_DIR=%s", project);
	strv_addf(&place->variables, "BUN_INSTALL_BIN=%s", place->bin);
}

const struct global_layout bun_global = {
	.locate = locate,
	.list = global_list_node,
	.name = global_name_node,
	.own_packages = WORDS("bun"),
};
