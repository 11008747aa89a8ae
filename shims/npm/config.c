/* npm's settings. pnpm, Yarn 1 and Bun read them too. */
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "shims/config/reading.h"
#include "shims/npm/headers.h"
#include "shims/npm/log.h"
#include "shims/npm/npm.h"

const struct key_rule npmrc_rules[] = {
	{ "registry @*:registry", ROLE_REGISTRY, OWNER_KEY_PREFIX },
	{ "authtoken *:authtoken", ROLE_TOKEN, OWNER_KEY_PREFIX },
	{ "auth *:auth", ROLE_BASIC, OWNER_KEY_PREFIX },
	{ "username *:username", ROLE_USERNAME, OWNER_KEY_PREFIX },
	{ "password *:password", ROLE_PASSWORD_BASE64, OWNER_KEY_PREFIX },
	{ "key cert keyfile certfile otp *:key *:cert *:keyfile *:certfile *tokenhelper",
	  .role = ROLE_UNSUPPORTED },
	{ "proxy", .role = ROLE_PROXY },
	{ "httpproxy", .role = ROLE_HTTP_PROXY },
	{ "httpsproxy", .role = ROLE_HTTPS_PROXY },
	{ "noproxy", .role = ROLE_NO_PROXY },
	{ "cafile *:cafile", .role = ROLE_CA_FILE },
	{ "ca *:ca", .role = ROLE_CA_TEXT },
	{ "strictssl", .role = ROLE_STRICT_TLS },
	{ "cache logsdir tmp storedir cachedir statedir cachefolder", .role = ROLE_PLACE },
	{ "userconfig globalconfig npmrcauthfile prefix globalprefix localprefix globaldir "
	  "globalbindir globalfolder useragent npmversion argv localaddress "
	  "enableglobalvirtualstore virtualstoretype",
	  .role = ROLE_DROPPED },
	{ "initmodule init.module globalpnpmfile nodegyp yarnpath", .role = ROLE_FILE },
	{ "alwaysauth *:alwaysauth modulesdir virtualstoredir lockfiledir patchesdir",
	  .role = ROLE_PLAIN },
	{ "registries/default", .role = ROLE_REGISTRY },
	{ "registries/@*", ROLE_REGISTRY, OWNER_KEY },
	{ 0 },
};

/* On a command line a folder is the user's choice for this run, and "--prefix" is the project. */
const struct key_rule npm_flag_rules[] = {
	{ "registry @*:registry config.registry", ROLE_REGISTRY, OWNER_KEY_PREFIX },
	{ "authtoken *:authtoken", ROLE_TOKEN, OWNER_KEY_PREFIX },
	{ "auth *:auth", ROLE_BASIC, OWNER_KEY_PREFIX },
	{ "*:username", ROLE_USERNAME, OWNER_KEY_PREFIX },
	{ "*:password", ROLE_PASSWORD_BASE64, OWNER_KEY_PREFIX },
	{ "proxy", .role = ROLE_PROXY },
	{ "httpsproxy", .role = ROLE_HTTPS_PROXY },
	{ "noproxy", .role = ROLE_NO_PROXY },
	{ "cafile", .role = ROLE_CA_FILE },
	{ "ca", .role = ROLE_CA_TEXT },
	{ "strictssl", .role = ROLE_STRICT_TLS },
	{ "userconfig globalconfig", .role = ROLE_DROPPED },
	{ 0 },
};

static char *users_path(const struct reading *reading, const char *keys)
{
	return reading_path(reading,
			    reading->own && reading->own->shares_names ? reading->own : &npm_config,
			    keys);
}

static char *locate_users(const struct reading *reading)
{
	return users_path(reading, "userconfig");
}

static char *locate_builtin(const struct reading *reading)
{
	const char *program = reading->job->real_program;

	return str_matches(program, WORDS("*/npm/bin/np?-cli.js"))
		       ? path_absolute(program, "../../npmrc")
		       : NULL;
}

/* A distribution moves the global file with the built-in one, which is weaker all the same. */
static char *locate_global(const struct reading *reading)
{
	const struct finding *named = reading_find(reading, &npm_config, "prefix");
	const char *variable = getenv("PREFIX");
	char *path = users_path(reading, "globalconfig");
	autofree char *prefix = NULL;

	if (path)
		return path;
	if (named && (named->origin->source->kind != SOURCE_FLAGS ||
		      reading->job->verdict.class == CLASS_GLOBAL))
		prefix = reading_path(reading, &npm_config, "prefix");
	if (!prefix && variable && *variable)
		prefix = path_absolute(reading->job->cwd, variable);
	if (!prefix && reading->job->runtime)
		prefix = path_absolute(reading->job->runtime, "../..");
	return prefix ? path_join(prefix, "etc/npmrc") : NULL;
}

static const struct config_source sources[] = {
	{ SOURCE_FLAGS, .rules = npm_flag_rules },
	{ SOURCE_VARIABLES, .rules = npmrc_rules, .prefix = "npm_config_" },
	{ SOURCE_PROJECT, ".npmrc", npmrc_rules, .format = &npmrc_format },
	{ SOURCE_USER, ".npmrc", npmrc_rules, &npmrc_format, .locate = locate_users },
	{ SOURCE_USER, NULL, npmrc_rules, &npmrc_format, .no_copy = true,
	  .locate = locate_builtin },
	{ SOURCE_USER, NULL, npmrc_rules, &npmrc_format, .copy = ".npmrc", .outranks = true,
	  .locate = locate_global },
	{ 0 },
};

static const struct config_cache caches[] = {
	{ NPM_CACHE, ".npm" },
	/* Without it, a manager compiles itself anew. */
	{ "node-code", "/tmp/node-compile-cache" },
	{ 0 },
};

/* npm takes longer to start than the gateway does, and nearly always dials. */
static void plan(struct reading *reading)
{
	reading->gateway->start_early |=
		reading->gateway->network >= NETWORK_PROXY &&
		str_matches(reading->job->real_program, WORDS("*/np[mx]-cli.js"));
	headers_plan(reading);
}

const struct manager_config npm_config = {
	.sources = sources,
	.caches = caches,
	.proxy_variables = WORDS("npm_config_proxy", "npm_config_https_proxy"),
	.ca_variable = "npm_config_cafile",
	.agent = "npm/",
	.sentinel = WORDS("view", "--no-update-notifier", SENTINEL_PACKAGE),
	.runners = WORDS("npx"),
	.plan = plan,
	.finish = log_keep,
};
