/* Bun's settings, on top of npm's. */
#include "lib/base/env.h"
#include "lib/base/file.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "shims/bun/bun.h"
#include "shims/config/config_reader.h"
#include "shims/npm/npm.h"

#define CACHE_VARIABLE "BUN_INSTALL_CACHE_DIR"

static const struct key_rule rules[] = {
	{ "registry install/registry install/registry/url", .role = CONFIG_REGISTRY },
	{ "token install/registry/token", .role = CONFIG_TOKEN },
	{ "install/registry/username", .role = CONFIG_USERNAME },
	{ "install/registry/password", .role = CONFIG_PASSWORD },
	{ "install/scopes/*", CONFIG_REGISTRY, OWNER_KEY },
	{ "install/scopes/*/url", CONFIG_REGISTRY, OWNER_PARENT },
	{ "install/scopes/*/token", CONFIG_TOKEN, OWNER_PARENT },
	{ "install/scopes/*/username", CONFIG_USERNAME, OWNER_PARENT },
	{ "install/scopes/*/password", CONFIG_PASSWORD, OWNER_PARENT },
	{ "install/cafile", .role = CONFIG_CA_FILE },
	{ "install/ca", .role = CONFIG_CA_TEXT },
	{ "install/cache install/cache/dir", .role = CONFIG_PLACE },
	{ "install/globaldir install/globalbindir", .role = CONFIG_DROPPED },
	{ 0 },
};

static char *locate_users(const struct config_reader *reading)
{
	const char *folder = getenv("XDG_CONFIG_HOME");

	(void)reading;
	return str_starts(folder, "/") && file_exists_in(folder, ".bunfig.toml")
		       ? path_join(folder, ".bunfig.toml")
		       : NULL;
}

static void list_named(const struct config_reader *reading, struct strv *names)
{
	strv_add_all(names, WORDS(cmdline_option(&reading->job->cmdline, "config")));
}

static const struct config_source sources[] = {
	{ SOURCE_FLAGS, .rules = npm_flag_rules },
	{ SOURCE_VARIABLES, .rules = rules, .prefix = "BUN_CONFIG_" },
	{ SOURCE_NAMED, "*bunfig*.toml", rules, &bunfig_format, .list = list_named },
	{ SOURCE_PROJECT, "bunfig.toml", rules, .format = &bunfig_format },
	{ SOURCE_USER, ".bunfig.toml", rules, &bunfig_format, .locate = locate_users },
	{ 0 },
};

static void plan(struct config_reader *reading)
{
	autofree char *cache = reading_cache(reading, "bun", ".bun/install/cache");

	env_set(&reading->sandbox->env, CACHE_VARIABLE, cache);
}

const struct manager_config bun_config = {
	.sources = sources,
	.base = &npm_config,
	.shares_names = true,
	.agent = "Bun/",
	.sentinel = WORDS("add", SENTINEL_PACKAGE),
	.runners = WORDS("bunx"),
	.moved_cache_variables = WORDS(CACHE_VARIABLE),
	.plan = plan,
};
