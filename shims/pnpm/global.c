/* pnpm's global packages: projects of their own under PNPM_HOME. */
#include "shims/global.h"

#include "lib/base/dirs.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "shims/direct.h"
#include "shims/pnpm/pnpm.h"

static void locate(const struct job *job, struct global_place *place)
{
	autofree char *data = dirs_xdg("XDG_DATA_HOME", ".local/share");
	autofree char *home = global_variable(job, "PNPM_HOME") ?: path_join(data, "pnpm");
	autofree char *newer_bin = path_join(home, "bin");
	unsigned major = direct_major_version(job);
	bool is_newer = major ? major >= 11 : strstr(getenv("PATH") ?: "", newer_bin) != NULL;

	if (str_eq(job->cmdline.verb, "self-update"))
		place->refusal =
			"pnpm replaces itself outside its global packages; use `pnpm add -g "
			"pnpm`, or `nvx --no-sandbox pnpm self-update`";
	place->shared = true;
	place->store = global_setting(job, "globaldir") ?: path_join(home, "global");
	place->bin = global_setting(job, "globalbindir") ?: xstrdup(is_newer ? newer_bin : home);
	for (const char *const *tool = WORDS("npm", "pnpm"); *tool; tool++) {
		strv_addf(&place->variables, "%s_config_global_dir=%s", *tool, place->store);
		strv_addf(&place->variables, "%s_config_global_bin_dir=%s", *tool, place->bin);
	}
}

const struct global_layout pnpm_global = {
	.locate = locate,
	.list = global_list_node,
	.name = global_name_node,
	.name_in = global_name_in_node,
	.separator = ",",
	.own_settings = "pnpm-workspace.yaml",
	.place_options = WORDS("global-dir", "global-bin-dir"),
	.own_packages = WORDS("pnpm", "@pnpm/exe", "corepack"),
};
