/* Yarn 1's global packages, which are one project, and its registered links. */
#include "shims/global.h"

#include "lib/base/dirs.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "shims/yarn/yarn.h"

static char *in_data_folder(const char *name)
{
	autofree char *data = dirs_xdg("XDG_DATA_HOME", ".config");
	bool is_roots = geteuid() == 0 && !getenv("XDG_DATA_HOME");

	return xasprintf("%s/yarn/%s", is_roots ? "/usr/local/share/.config" : data, name);
}

static void locate(const struct job *job, struct global_place *place)
{
	autofree char *base =
		global_setting(job, "prefix")
			?: global_variable(job, "PREFIX")
			?: path_absolute(dirs_home(), access("/usr/local/bin", W_OK) ? ".yarn" : "/usr/local");

	place->shared = str_starts(job->cmdline.verb, "global");
	place->store = place->shared ? global_setting(job, "globalfolder *.globalfolder") ?: in_data_folder("global")
				     : global_setting(job, "linkfolder *.linkfolder") ?: in_data_folder("link");
	place->bin = path_join(base, "bin");
	strv_addf(&place->variables, place->shared ? "--prefix=%s" : "npm_config_prefix=%s", base);
	strv_addf(&place->variables, "--%s-folder=%s", place->shared ? "global" : "link",
		  place->store);
}

const struct global_layout yarn_global = {
	.locate = locate,
	.list = global_list_node,
	.name = global_name_node,
	.name_in = global_name_in_node,
	.own_packages = WORDS("yarn", "@yarnpkg/cli-dist", "corepack"),
};
