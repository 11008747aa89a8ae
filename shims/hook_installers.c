#include "shims/hook_installers.h"

#include "lib/base/str.h"
#include "shims/manager.h"
#include "shims/package_json.h"

static const struct hook_installer installers[] = {
	{ "*husky*", "husky", "HUSKY=0", .moves_folder = true },
	{ "*simple-git-hooks*", "simple-git-hooks", .off = "SKIP_INSTALL_SIMPLE_GIT_HOOKS=1" },
	{ "*lefthook*install*", "lefthook", "LEFTHOOK=0",
	  .own_step = "node_modules/.bin/lefthook install" },
	{ "*git config*core.hooks[Pp]ath*", "git config", "GIT_CONFIG=/tmp/git-config",
	  .moves_folder = true },
};

static const char *const events[] = { "prepare", "postinstall", "preinstall", "install" };

static cJSON *read_manifest(const char *root)
{
	return layout_read(root, package_json_format.name, package_json_format.parse);
}

const struct hook_installer *hook_installer_find(const struct job *job, const char **script)
{
	if ((job->cmdline.class != CLASS_INSTALL && !str_eq(job->cmdline.tool, "husky")) ||
	    !job->project.repository ||
	    job->cmdline.manager->layout->manifest != &package_json_format)
		return NULL;
	autojson cJSON *manifest = read_manifest(job->project.root);

	array_each(name, events, ARRAY_LEN(events)) {
		*script = *name;
		array_each(installer, installers, ARRAY_LEN(installers))
			if (str_matches(json_string(json_get(manifest, "scripts"), *name),
					WORDS(installer->pattern)))
				return installer;
	}
	*script = NULL;
	array_each(installer, installers, ARRAY_LEN(installers))
		if (installer->own_step &&
		    json_get(json_get(manifest, "devDependencies"), installer->name))
			return installer;
	return NULL;
}

bool hook_installers_are_off(void)
{
	return str_eq(getenv("HUSKY"), "0");
}

bool hook_installers_scripts_changed(const struct baseline *before)
{
	const struct baseline_file *file = baseline_find(before, package_json_format.name);
	autojson cJSON *was =
		file ? package_json_format.parse(buf_str(&file->bytes), file->bytes.len, NULL)
		     : NULL;
	autojson cJSON *is = read_manifest(before->root);

	return !cJSON_Compare(json_get(was, "scripts"), json_get(is, "scripts"), true);
}
