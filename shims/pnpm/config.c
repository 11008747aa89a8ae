/* pnpm's settings, on top of npm's. */
#include "lib/base/dirs.h"
#include "lib/base/env.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "shims/config/setting.h"
#include "shims/direct.h"
#include "shims/intent.h"
#include "shims/npm/npm.h"
#include "shims/pnpm/pnpm.h"
#include "shims/pnpm/store.h"

static char *locate_auth(const struct config_reader *reading)
{
	return reading_path(reading, &pnpm_config, "npmrcauthfile");
}

static const struct config_source sources[] = {
	{ SOURCE_FLAGS, .rules = npm_flag_rules },
	{ SOURCE_VARIABLES, .rules = npmrc_rules, .prefix = "pnpm_config_" },
	{ SOURCE_PROJECT, "pnpm-workspace.yaml", npmrc_rules, &yaml_format, .manifest = true },
	{ SOURCE_USER, ".config/pnpm/config.yaml", npmrc_rules, .format = &yaml_format },
	{ SOURCE_USER, ".config/pnpm/auth.ini", npmrc_rules, .format = &npmrc_format },
	{ SOURCE_USER, PNPM_RC, npmrc_rules, .format = &npmrc_format },
	{ SOURCE_USER, NULL, npmrc_rules, &npmrc_format, .copy = ".config/pnpm/auth.ini",
	  .locate = locate_auth },
	{ 0 },
};

/* From version 11 on, an npmrc and npm's variables are only for registries and logins. */
static bool ignores(const struct config_reader *reading, const struct config_finding *finding)
{
	const struct config_source *source = finding->origin->source;
	bool is_npms = source->format == &npmrc_format || str_eq(source->prefix, "npm_config_");

	if (source->kind == SOURCE_FLAGS || source->manifest || str_eq(finding->key, "userconfig"))
		return false;
	unsigned major = direct_major_version(reading->job);

	return major && is_npms == (major >= 11);
}

static const struct config_cache caches[] = {
	{ "pnpm-cache", ".cache/pnpm" },
	{ "pnpm-tools", ".local/share/pnpm/.tools" }, /* The versions that projects pin. */
	{ 0 },
};

/* The variables give way to a flag, and in pnpm 10 to pnpm-workspace.yaml too. */
static void override_by_flag(struct config_reader *reading, const char *key, const char *flag)
{
	const struct job *job = reading->job;

	if (!intent_installs(job))
		return;
	autofree char *keys = xasprintf("%s config.%s", key, key);
	autoclear(manager_setting) chosen = setting_find(job, keys, SETTING_ALL);
	struct strv *argv = &reading->sandbox->argv;

	if (!chosen.value)
		return;
	/* pnpm 10 makes a list of a flag that is given twice, and takes that for true. */
	for (size_t i = argv->len; i-- > 1;)
		if (strncmp(argv->items[i], flag, strcspn(flag, "=") + 1) == 0)
			strv_remove(argv, i);
	direct_append_flag(argv, flag);
}

/* With a global virtual store, node_modules would lead into a store that exists only inside. */
static void plan_virtual_store(struct config_reader *reading)
{
	struct strv *env = &reading->sandbox->env;

	for (const char *const *each = WORDS(NO_GLOBAL_VIRTUAL_STORE); *each; each++)
		env_put(env, *each);
	if (reading->own != &pnpm_config)
		return;
	env_set(env, "npm_config_enable_global_virtual_store", "false");
	override_by_flag(reading, "enableglobalvirtualstore",
			 "--config.enable-global-virtual-store=false");
	override_by_flag(reading, "virtualstoretype", "--config.virtual-store-type=project");
}

static void plan(struct config_reader *reading)
{
	store_plan(reading);
	plan_virtual_store(reading);
	/* Without this variable pnpm 12 keeps its locks in /tmp by name, whatever TMPDIR says. */
	if (reading->own == &pnpm_config || reading->job->cmdline.class != CLASS_INSTALL)
		strv_add(&reading->sandbox->landlock_env, "XDG_RUNTIME_DIR=/tmp");
}

const struct manager_config pnpm_config = {
	.sources = sources,
	.base = &npm_config,
	.shares_names = true,
	.caches = caches,
	.proxy_variables = WORDS("pnpm_config_https_proxy", "pnpm_config_http_proxy"),
	.agent = "pnpm/",
	.sentinel = WORDS("add", SENTINEL_PACKAGE),
	.runners = WORDS("pnpx", "pnx"),
	.moved_cache_variables = WORDS(STORE_VARIABLE, STORE_VARIABLE_10),
	.ignores = ignores,
	.plan = plan,
	.start = store_start,
	.finish = store_finish,
};
