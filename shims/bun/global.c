/* Bun's global packages: one project under BUN_INSTALL. */
#include "shims/global.h"

#include "lib/base/dirs.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "shims/bun/bun.h"

static void locate(const struct job *job, struct global_place *place)
{
	autofree char *base = dirs_xdg("XDG_CACHE_HOME", "");
	autofree char *home = global_variable(job, "BUN_INSTALL") ?: path_join(base, ".bun");
	autofree char *project = global_variable(job, "BUN_INSTALL_GLOBAL_DIR") ?: global_setting(job, "install/globaldir") ?: path_join(home, "install/global");

	/* A link is registered in node_modules, and not in the manifest. */
	place->shared = !str_in(job->cmdline.verb, WORDS("link", "unlink"));
	place->store = path_join(project, place->shared ? "" : "node_modules");
	place->bin = global_variable(job, "BUN_INSTALL_BIN") ?: global_setting(job, "install/globalbindir") ?: path_join(home, "bin");
	strv_addf(&place->variables, "BUN_INSTALL_GLOBAL_DIR=%s", project);
	strv_addf(&place->variables, "BUN_INSTALL_BIN=%s", place->bin);
}

const struct global_layout bun_global = {
	.locate = locate,
	.list = global_list_node,
	.name = global_name_node,
	.name_in = global_name_in_node,
	.own_packages = WORDS("bun"),
};
