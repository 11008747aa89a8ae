/* uv.lock. */
#include "shims/lockfile.h"

#include "lib/base/toml.h"
#include "shims/uv/uv.h"

static int add_entry(struct lockfile *lockfile, const cJSON *entry, struct error *err)
{
	const cJSON *source = json_get(entry, "source");
	const cJSON *wheel = cJSON_GetArrayItem(json_get(entry, "wheels"), 0);
	const char *name = json_string(entry, "name"), *url = json_string(source, "url");
	const char *registry = json_string(source, "registry");

	if (registry || !name || !source)
		return lockfile_add(lockfile, ECOSYSTEM_PYPI, name, json_string(entry, "version"),
				    json_string(wheel ? wheel : json_get(entry, "sdist"), "url"),
				    registry, err);
	if (json_get(source, "git") || (url && !lockfile_add_file(lockfile, ECOSYSTEM_PYPI, url)))
		strv_add(&lockfile->foreign, name);
	return 0;
}

static int read_lock(struct lockfile *lockfile, const struct buf *text, struct error *err)
{
	autojson cJSON *root = toml_parse(text->data, text->len, err);
	const cJSON *packages = json_get(root, "package"), *entry;

	if (!root)
		return -1;
	if (json_number(root, "version", 0) != 1 || json_get(root, "distribution") ||
	    (packages && !cJSON_IsArray(packages)))
		return error_set(err,
				 "it is not of version 1, with a [[package]] for each package");
	cJSON_ArrayForEach(entry, packages)
		if (add_entry(lockfile, entry, err) < 0)
			return -1;
	return 0;
}

const struct lockfile_format uv_lockfile = { WORDS("uv.lock"), read_lock };
