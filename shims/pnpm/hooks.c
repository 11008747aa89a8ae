#include "shims/pnpm/hooks.h"

#include <ctype.h>

#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "shims/config/setting.h"
#include "shims/direct.h"
#include "shims/grammar/words.h"
#include "shims/pnpm/store.h"

/* Their answers depend on the project alone, so they are the same in the sandbox. */
static const char *const queries[] = {
	"audit",   "fund",     "ignored-builds", "licenses",
	"list",	   "outdated", "peers",		 "permissions list",
	"runtime", "sbom",     "store status",	 "why",
	NULL,
};

/* pnpm 10 hands these to npm, flags and all, before it reads any setting. */
#define HANDED_TO_NPM                                                                              \
	"access adduser bugs deprecate dist-tag docs edit find home info issues login logout "     \
	"owner ping pkg prefix profile repo s se search set-script show star stars team token "    \
	"unpublish unstar v version view whoami"

static const char *const default_files[] = { ".pnpmfile.cjs", ".pnpmfile.mjs", NULL };

struct hooks {
	const char *root;
	const cJSON *dependencies;
	bool in_manifest; /* As pnpm 10 allows, and not in pnpm-workspace.yaml. */
	bool sets_ignore; /* pnpm-workspace.yaml has an ignorePnpmfile. */
	struct strv own, plugins; /* The paths of their files. */
};

static void hooks_clear(struct hooks *hooks)
{
	strv_clear(&hooks->own);
	strv_clear(&hooks->plugins);
}

static void find_files(const struct job *job, struct hooks *hooks, const cJSON *settings)
{
	autoclear(manager_setting) chosen = setting_find(job, "pnpmfile", SETTING_ALL);
	autoclear(strv) names = { 0 };
	const cJSON *dependency;

	strv_add_all(&names, default_files);
	if (chosen.value)
		strv_add(&names, chosen.value);
	json_strings(settings, "pnpmfile", &names);
	strv_each(name, &names) {
		autofree char *path = path_absolute(hooks->root, name);

		if (strstr(name, "node_modules/"))
			strv_add(&hooks->plugins, path);
		else if (access(path, F_OK) == 0)
			strv_add(&hooks->own, path);
	}
	cJSON_ArrayForEach(dependency, hooks->dependencies) {
		if (!str_matches(dependency->string,
				 WORDS("pnpm-plugin-*", "@*/pnpm-plugin-*", "@pnpm/plugin-*")))
			continue;
		for (const char *kind = "cm"; *kind; kind++)
			strv_addf(&hooks->plugins, "%s/" CONFIG_MODULES "/%s/pnpmfile.%cjs",
				  hooks->root, dependency->string, *kind);
	}
}

static bool mentions(const char *path, const char *text)
{
	autoclear(buf) bytes = { 0 };

	return file_read(AT_FDCWD, path, PNPM_LOCKFILE_MAX, &bytes, NULL) == 0 &&
	       strstr(buf_str(&bytes), text);
}

static bool any_mentions(const struct strv *paths, const char *text)
{
	strv_each(path, paths)
		if (mentions(path, text))
			return true;
	return false;
}

/* The project names a version, perhaps with "+INTEGRITY", or a range that the lockfile settles. */
static bool is_installed(const char *root, const cJSON *dependency)
{
	autofree char *dir = xasprintf("%s/" CONFIG_MODULES "/%s", root, dependency->string);
	autojson cJSON *manifest = layout_read(dir, "package.json", json_parse);
	const char *version = json_string(manifest, "version");
	const char *wanted =
		cJSON_GetStringValue(dependency) ?: json_string(dependency, "integrity") ?: "";

	if (!version)
		return false;
	if (isdigit((unsigned char)*wanted) && strchr(wanted, '.') != strrchr(wanted, '.'))
		return str_matches(str_after(wanted, version), WORDS("", "+*"));

	autofree char *lockfile = path_join(root, "pnpm-lock.yaml");
	autofree char *entry = xasprintf("%s@%s", dependency->string, version);

	return mentions(lockfile, entry);
}

static bool all_installed(const struct hooks *hooks)
{
	const cJSON *dependency;

	cJSON_ArrayForEach(dependency, hooks->dependencies)
		if (!is_installed(hooks->root, dependency))
			return false;
	return true;
}

/* From pnpm 11 on they are links into a store, and pnpm fetches what its own store lacks. */
static bool use_installed(const struct job *job, const struct hooks *hooks,
			  struct direct_plan *plan)
{
	bool installed = all_installed(hooks);
	autofree char *link = xasprintf("%s/" CONFIG_MODULES "/%s", hooks->root,
					hooks->dependencies->child->string);
	autofree char *store = store_private(job, installed ? link : NULL);

	if (store)
		strv_addf(&plan->env, STORE_VARIABLE "=%s", store);
	return installed;
}

static void add_flag(const struct job *job, struct direct_plan *plan, const char *flag)
{
	if (!plan->argv.len)
		strv_add_all(&plan->argv, strv_words(&job->argv));
	direct_append_flag(&plan->argv, flag);
}

/* pnpm has no switch for the plugins alone. */
static void skip_files(const struct job *job, const struct hooks *hooks, unsigned major,
		       struct direct_plan *plan)
{
	/* In pnpm 10 the project's file takes precedence over the variable. */
	if (major <= 10 && hooks->sets_ignore)
		add_flag(job, plan, "--config.ignore-pnpmfile=true");
	if (major <= 10)
		strv_add(&plan->env, "npm_config_ignore_pnpmfile=true");
	if (major != 10)
		strv_add(&plan->env, "pnpm_config_ignore_pnpmfile=true");
	if (any_mentions(&hooks->plugins, "updateConfig") ||
	    any_mentions(&hooks->own, "updateConfig"))
		plan->warning = "pnpm runs outside the sandbox, so without the settings that an "
				"updateConfig hook would make";
}

/* The project's own hooks are among the scripts that a release runs. A plugin's are not. */
static void hold_for_publish(const struct job *job, const struct hooks *hooks, unsigned major,
			     struct direct_plan *plan)
{
	const char *const *operands = strv_words(&job->cmdline.operands);
	bool packs = str_eq(job->cmdline.verb, "publish") || str_eq(*operands, "publish");
	const char *last =
		job->cmdline.operands.len ? operands[job->cmdline.operands.len - 1] : NULL;

	if (hooks->dependencies && !use_installed(job, hooks, plan))
		plan->refusal = "the project's config dependencies are missing: run `pnpm install`";
	if (!hooks->plugins.len)
		return;
	skip_files(job, hooks, major, plan);
	if (packs && !str_ends(last, ".tgz") &&
	    (any_mentions(&hooks->plugins, "beforePacking") ||
	     any_mentions(&hooks->own, "beforePacking")))
		plan->refusal = "the package needs its beforePacking hook, and so pnpm's plugins, "
				"which do not get your credentials: run `pnpm pack` and publish "
				"the archive";
}

static bool is_handed_to_npm(const struct job *job, unsigned major)
{
	const char *first = strv_words(&job->argv)[1 + str_eq(job->argv.items[0], "corepack")];

	return major == 10 && first && words_have(HANDED_TO_NPM, first);
}

static void hold_for_others(const struct job *job, const struct hooks *hooks,
			    struct direct_plan *plan)
{
	const char *verb = job->cmdline.verb;
	unsigned major = direct_major_version(job);
	bool about_pnpm = !verb || cmdline_has(&job->cmdline, "help version");
	/* pnpm then takes no setting from the command line. Nor does pnpm 12 take this one. */
	bool ignores_setting = about_pnpm || ((!major || major >= 12) && str_eq(verb, "doctor"));

	if (is_handed_to_npm(job, major))
		return;
	if (about_pnpm ? hooks->dependencies && hooks->in_manifest
		       : str_in(verb, queries) && !direct_is_global(job)) {
		plan->contain = "pnpm would load a pnpmfile or a config dependency";
	} else if (!about_pnpm && str_in(verb, WORDS("publish", "stage"))) {
		hold_for_publish(job, hooks, major, plan);
	} else {
		if (hooks->dependencies)
			add_flag(job, plan,
				 ignores_setting ? "--ignore-workspace"
						 : "--config.config-dependencies=");
		skip_files(job, hooks, major, plan);
		if (about_pnpm || str_in(verb, WORDS("completion", "help")))
			plan->warning = NULL;
	}
}

bool pnpm_may_have_hooks(const struct job *job)
{
	autoclear(manager_setting) named =
		setting_find(job, "pnpmfile globalpnpmfile", SETTING_ALL);
	const char *root = job->project.root ?: job->project.cwd;
	autofree char *workspace = path_join(root, "pnpm-workspace.yaml");
	autoclear(buf) text = { 0 };

	if (named.value)
		return true;
	for (const char *const *name = default_files; *name; name++) {
		autofree char *path = path_join(root, *name);

		if (access(path, F_OK) == 0)
			return true;
	}
	return file_read(AT_FDCWD, workspace, PNPM_LOCKFILE_MAX, &text, NULL) == 0 &&
	       (strstr(buf_str(&text), "configDependencies") || strstr(buf_str(&text), "pnpmfile"));
}

bool pnpm_hold_hooks(const struct job *job, const cJSON *settings, struct direct_plan *plan)
{
	autoclear(hooks) hooks = { job->project.root,
				   .dependencies = json_get(settings, "configDependencies") };
	autojson cJSON *manifest = layout_read(hooks.root, "package.json", json_parse);

	hooks.sets_ignore = json_get(settings, "ignorePnpmfile");
	hooks.in_manifest = !hooks.dependencies;
	if (hooks.in_manifest)
		hooks.dependencies = json_get(json_get(manifest, "pnpm"), "configDependencies");
	if (!cJSON_IsObject(hooks.dependencies) || !hooks.dependencies->child)
		hooks.dependencies = NULL;
	if (job->cmdline.class == CLASS_SCRIPT || plan->own_code) {
		if (hooks.dependencies)
			strv_add(&plan->env, "pnpm_config_offline=true");
		return hooks.dependencies && !use_installed(job, &hooks, plan);
	}
	find_files(job, &hooks, settings);
	if (hooks.dependencies || hooks.own.len || hooks.plugins.len)
		hold_for_others(job, &hooks, plan);
	return false;
}
