/* Corepack's settings. */
#include "lib/base/dirs.h"
#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "shims/config/config_reader.h"
#include "shims/corepack/corepack.h"

#define CACHE "corepack"
#define DEFAULTS "lastKnownGood.json"

static const struct key_rule rules[] = {
	{ "npmregistry", .role = CONFIG_REGISTRY }, { "npmtoken", .role = CONFIG_TOKEN },
	{ "npmusername", .role = CONFIG_USERNAME }, { "npmpassword", .role = CONFIG_PASSWORD },
	{ "home root", .role = CONFIG_DROPPED },    { 0 },
};

static const struct config_source sources[] = {
	{ SOURCE_VARIABLES, .rules = rules, .prefix = "COREPACK_" },
	{ SOURCE_PROJECT, ".corepack.env", rules, &dotenv_format, .prefix = "COREPACK_" },
	{ 0 },
};

/* A project that pins no version gets the one that the user has chosen, as it does outside. */
static void prepare(struct config_run *run)
{
	const char *chosen = getenv("COREPACK_HOME");
	autofree char *cache = dirs_xdg("XDG_CACHE_HOME", ".cache");
	autofree char *path = str_starts(chosen, "/") ? path_join(chosen, DEFAULTS)
						      : path_join(cache, "node/corepack/" DEFAULTS);
	autoclear(buf) users = { 0 };
	autoclear(buf) ours = { 0 };
	struct error err = { 0 };

	if (file_read(AT_FDCWD, path, CONFIG_FILE_MAX, &users, NULL) < 0)
		return;

	autoclose int dir = file_make_dirs_beneath(run->slot, "data/" CACHE, 0700, &err);

	if (dir >= 0 && file_read_inside(dir, DEFAULTS, CONFIG_FILE_MAX, &ours, NULL) == 0 &&
	    str_eq(ours.data, users.data))
		return;
	if (dir < 0 || file_replace(dir, DEFAULTS, users.data, users.len, 0600, &err) < 0)
		notice_add(&run->job->notices, NOTICE_WARNING, "defaults_lost", path, NULL,
			   "corepack may choose other versions than it does outside: %s", err.text);
}

const struct manager_config corepack_config = {
	.sources = sources,
	.caches = (const struct config_cache[]){ { CACHE, ".cache/node/corepack" }, { 0 } },
	.prepare = prepare,
};
