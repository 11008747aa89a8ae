/* package-lock.json, in versions 1 to 3. */
#include "shims/lockfile.h"

#include "lib/base/str.h"
#include "shims/npm/npm.h"

#define MODULES "node_modules/"

/* "a/node_modules/@b/c" gives "@b/c". NULL for a folder of the project's own. */
static const char *installed_name(const char *path)
{
	const char *name = NULL;

	for (const char *at = path; (at = strstr(at, MODULES)); at += strlen(MODULES))
		if (at == path || at[-1] == '/')
			name = at + strlen(MODULES);
	return name;
}

static int add_entry(struct lockfile *lockfile, const char *name, const cJSON *entry,
		     struct error *err)
{
	const char *url = json_string(entry, "resolved"), *version = json_string(entry, "version");
	bool elsewhere = url && strchr(url, ':') && !str_starts(url, "http");

	/* npm leaves such an entry for an optional package that it could not fetch. */
	if (cJSON_IsTrue(json_get(entry, "link")) ||
	    (!version && !url && cJSON_IsTrue(json_get(entry, "optional"))))
		return 0;
	return lockfile_add_npm(lockfile, name, elsewhere || !version ? url : version, url, err);
}

static int add_tree(struct lockfile *lockfile, const cJSON *parent, struct error *err)
{
	const cJSON *entry;

	cJSON_ArrayForEach(entry, json_get(parent, "dependencies"))
		if (add_entry(lockfile, entry->string, entry, err) < 0 ||
		    add_tree(lockfile, entry, err) < 0)
			return -1;
	return 0;
}

static int read_lock(struct lockfile *lockfile, const struct buf *text, struct error *err)
{
	autojson cJSON *root = json_parse(text->data, text->len, err);
	const cJSON *packages = json_get(root, "packages"), *entry;
	double version = json_number(root, "lockfileVersion", 0);

	if (!root)
		return -1;
	if (version == 1 && !packages)
		return add_tree(lockfile, root, err);
	if (!cJSON_IsObject(packages))
		return error_set(err, "it has no \"packages\", and is not of version 1");
	cJSON_ArrayForEach(entry, packages) {
		const char *folder = installed_name(entry->string);
		const char *name = json_string(entry, "name");

		if (folder && add_entry(lockfile, name ? name : folder, entry, err) < 0)
			return -1;
	}
	return 0;
}

const struct lockfile_format npm_lockfile = { WORDS("npm-shrinkwrap.json", "package-lock.json"),
					      read_lock };
