/* bun.lock: JSON with comments, and with commas before closing brackets. */
#include "shims/lockfile.h"

#include "shims/bun/bun.h"
#include "shims/platform.h"

/* Bun leaves out what is for another platform, whether it is optional or not. */
static void add_nodes(struct lock_graph *graph, const cJSON *root)
{
	const cJSON *entry, *fields;

	cJSON_ArrayForEach(entry, json_get(root, "workspaces"))
		lock_graph_add(graph, NULL, NULL, entry);
	cJSON_ArrayForEach(entry, json_get(root, "packages"))
		cJSON_ArrayForEach(fields, entry)
			if (cJSON_IsObject(fields))
				lock_graph_add(graph, cJSON_GetStringValue(entry->child), NULL,
					       fields)
					->excluded = platform_fields_exclude(fields);
}

static int read_lock(struct lockfile *lockfile, const struct buf *text, struct error *err)
{
	autojson cJSON *root = jsonc_parse(text->data, text->len, err);
	const cJSON *packages = json_get(root, "packages"), *entry;

	if (!root)
		return -1;
	if (!json_get(root, "lockfileVersion") || (packages && !cJSON_IsObject(packages)))
		return error_set(err, "it has no lockfileVersion, or no map of packages");
	cJSON_ArrayForEach(entry, packages) {
		const char *spec = cJSON_GetStringValue(cJSON_GetArrayItem(entry, 0));
		const char *url = cJSON_GetStringValue(cJSON_GetArrayItem(entry, 1));

		if (lockfile_add_spec(lockfile, spec ? spec : entry->string, url, err) < 0)
			return -1;
	}
	if (lockfile->graph)
		add_nodes(lockfile->graph, root);
	return 0;
}

/* bun.lockb is named so that it is an error, not a project with no lockfile. */
const struct lockfile_format bun_lockfile = {
	.names = WORDS("bun.lock", "bun.lockb"),
	.only_first = true,
	.read = read_lock,
};
