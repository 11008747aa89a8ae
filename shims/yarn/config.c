/* The settings of Yarn 1, which reads npm's too, and of Yarn 2 and later. */
#include "lib/base/env.h"
#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "lib/base/yaml.h"
#include "shims/config/config_reader.h"
#include "shims/npm/npm.h"
#include "shims/yarn/parent_folders.h"
#include "shims/yarn/release.h"
#include "shims/yarn/yarn.h"

#define YARNRC ".yarnrc.yml"
#define GLOBAL_VARIABLE "YARN_GLOBAL_FOLDER"
#define ARCHIVES ".yarn/nvx" /* In the project. */

/* One table, since both generations read the same variables. */
static const struct key_rule rules[] = {
	{ "npmregistryserver npmauditregistry registry *.registry", .role = CONFIG_REGISTRY },
	{ "@*:registry", CONFIG_REGISTRY, OWNER_KEY_PREFIX },
	{ "npmscopes/*/npmregistryserver", CONFIG_REGISTRY, OWNER_PARENT },
	{ "npmauthtoken", .role = CONFIG_TOKEN },
	{ "npmauthident", .role = CONFIG_BASIC },
	{ "npm*/*/npmauthtoken", CONFIG_TOKEN, OWNER_PARENT },
	{ "npm*/*/npmauthident", CONFIG_BASIC, OWNER_PARENT },
	{ "authtoken *:authtoken", CONFIG_TOKEN, OWNER_KEY_PREFIX },
	{ "auth *:auth", CONFIG_BASIC, OWNER_KEY_PREFIX },
	{ "proxy", .role = CONFIG_PROXY },
	{ "httpproxy", .role = CONFIG_HTTP_PROXY },
	{ "httpsproxy", .role = CONFIG_HTTPS_PROXY },
	{ "cafile *cafilepath networksettings/*/*cafilepath", .role = CONFIG_CA_FILE },
	{ "ca", .role = CONFIG_CA_TEXT },
	{ "key cert https*filepath networksettings/*/http*", .role = CONFIG_UNSUPPORTED },
	{ "strictssl enablestrictssl", .role = CONFIG_STRICT_TLS },
	{ "cachefolder *.cachefolder", .role = CONFIG_PLACE },
	{ "globalfolder prefix", .role = CONFIG_DROPPED },
	{ "yarnpath plugins plugins/path", .role = CONFIG_FILE },
	{ "*alwaysauth", .role = CONFIG_PLAIN },
	{ 0 },
};

static const struct config_source sources[] = {
	{ SOURCE_FLAGS, .rules = npm_flag_rules },
	{ SOURCE_VARIABLES, .rules = rules, .prefix = "YARN_" },
	{ SOURCE_PROJECT, YARNRC, rules, &yaml_format, .above = true },
	{ SOURCE_PROJECT, ".yarnrc", rules, &yarnrc_format, .above = true },
	{ SOURCE_USER, YARNRC, rules, .format = &yaml_format },
	{ SOURCE_USER, ".yarnrc", rules, .format = &yarnrc_format },
	{ 0 },
};

static bool is_set_to(const struct config_reader *reading, const char *key,
		      const char *const *values)
{
	const struct config_finding *found = reading_find(reading, &yarn_config, key);

	return found && str_in(found->value, values);
}

/* Before Yarn 4, whose lockfiles are of version 8 and up, the archives stay in the project. */
static bool is_before_4(const char *root)
{
	autofree char *path = path_join(root, "yarn.lock");
	autoclose int file = file_open_exact(path, O_RDONLY | O_NONBLOCK, NULL);
	autojson cJSON *manifest = layout_read(root, "package.json", jsonc_parse);
	const char *pin = json_string(manifest, "packageManager");
	char start[1024] = "";

	if (pin)
		return str_matches(pin, WORDS("yarn@[123].*"));
	if (file < 0 || read(file, start, sizeof(start) - 1) <= 0)
		return false;

	/* A lockfile is large, so only what stands before its first package is parsed. */
	char *metadata = strstr(start, "__metadata:");
	char *end = metadata ? strstr(metadata, "\n\"") : NULL;
	autojson cJSON *head = end ? yaml_parse(metadata, (size_t)(end - metadata), NULL) : NULL;

	return str_matches(json_string(json_get(head, "__metadata"), "version"), WORDS("[1-7]"));
}

/* Plug'n'Play loads packages from their archives, so these must be where a direct command can. */
static void plan_archives(struct config_reader *reading)
{
	const struct job *job = reading->job;

	if (!reading->root ||
	    (job->cmdline.class != CLASS_INSTALL && job->cmdline.class != CLASS_REBUILD) ||
	    is_set_to(reading, "nodelinker", WORDS("node-modules", "pnpm")) ||
	    is_set_to(reading, "enableglobalcache", WORDS("false", "0")) ||
	    is_before_4(job->project.root))
		return;

	autofree char *folder = path_join(job->project.root, ARCHIVES "/cache");
	cJSON *settings = reading_copy(reading, YARNRC, &yaml_format);

	/* Yarn 1 would take this one too, were it a variable. */
	if (!json_get(settings, "cacheFolder"))
		cJSON_AddStringToObject(settings, "cacheFolder", folder);
	env_set(&reading->sandbox->env, "YARN_ENABLE_GLOBAL_CACHE", "false");
}

/* Yarn 1's Plug'n'Play loads packages from its cache. */
static void plan_classic_cache(struct config_reader *reading)
{
	const struct job *job = reading->job;
	autojson cJSON *manifest =
		reading->root ? layout_read(reading->root, "package.json", jsonc_parse) : NULL;

	if (!manifest || job->cmdline.class == CLASS_GLOBAL ||
	    !(cJSON_IsTrue(json_get(json_get(manifest, "installConfig"), "pnp")) ||
	      cmdline_has(&job->cmdline, "pnp enable-pnp")) ||
	    reading_find(reading, &yarn_config, "cachefolder *.cachefolder") || yarn_is_berry(job))
		return;
	autofree char *folder = path_join(reading->root, ARCHIVES "/cache");

	env_set(&reading->sandbox->env, "YARN_CACHE_FOLDER", folder);
}

/* These link packages from the global folder, so it is moved into the project as pnpm's store is.
 */
static void plan_hard_links(struct config_reader *reading)
{
	if (!is_set_to(reading, "nodelinker", WORDS("pnpm")) &&
	    !is_set_to(reading, "nmmode", WORDS("hardlinks-global")))
		return;
	autofree char *folder = reading_cache(reading, "yarn-berry", ".yarn/berry");

	if (!reading_find(reading, &yarn_config, "globalfolder"))
		env_set(&reading->sandbox->env, GLOBAL_VARIABLE, folder);
}

static void plan(struct config_reader *reading)
{
	if (reading->own != &yarn_config)
		return;
	plan_archives(reading);
	plan_classic_cache(reading);
	plan_hard_links(reading);
	parent_folders_plan(reading);
}

static void finish(struct config_run *run)
{
	struct job *job = run->job;

	if (job->cmdline.manager != &yarn_manager || !job->project.root)
		return;

	autofree char *path = path_join(job->project.root, ARCHIVES);
	autoclose int dir = file_open_exact(path, O_PATH | O_DIRECTORY, NULL);
	struct error err = { 0 };

	if (dir >= 0 && !file_exists_in(path, ".gitignore") &&
	    file_replace(dir, ".gitignore", "*\n", 2, 0644, &err) < 0)
		notice_add(&job->notices, NOTICE_WARNING, "litter", path, NULL,
			   "git will list " ARCHIVES ": %s", err.text);
}

static const struct config_cache caches[] = {
	{ "yarn", ".cache/yarn" },
	{ "yarn-berry", ".yarn/berry" },
	{ 0 },
};

const struct manager_config yarn_config = {
	.sources = sources,
	.base = &npm_config,
	.caches = caches,
	.proxy_variables = WORDS("YARN_HTTP_PROXY", "YARN_HTTPS_PROXY"),
	.agent = "yarn/",
	.sentinel = WORDS("add", SENTINEL_PACKAGE),
	.sentinel_manifest = "{}\n",
	.moved_cache_variables = WORDS(GLOBAL_VARIABLE),
	.plan = plan,
	.finish = finish,
};
