/* uv.lock. */
#include "shims/lockfile.h"

#include "lib/base/toml.h"
#include "shims/platform.h"
#include "shims/uv/uv.h"

static int add_file(struct lockfile *lockfile, const cJSON *entry, const cJSON *file,
		    struct error *err)
{
	return lockfile_add(lockfile, ECOSYSTEM_PYPI, json_string(entry, "name"),
			    json_string(entry, "version"),
			    json_string(file, "url") ?: json_string(file, "path"),
			    json_string(json_get(entry, "source"), "registry"), err);
}

static int add_entry(struct lockfile *lockfile, const cJSON *entry, struct error *err)
{
	const cJSON *source = json_get(entry, "source"), *wheel;
	const char *name = json_string(entry, "name"), *url = json_string(source, "url");

	if (json_string(source, "registry") || !name || !source) {
		cJSON_ArrayForEach(wheel, json_get(entry, "wheels"))
			if (add_file(lockfile, entry, wheel, err) < 0)
				return -1;
		return add_file(lockfile, entry, json_get(entry, "sdist"), err);
	}
	if (json_get(source, "git") || json_get(source, "path") ||
	    (url && !lockfile_add_file(lockfile, ECOSYSTEM_PYPI, url)))
		strv_add(&lockfile->foreign, name);
	return 0;
}

/*
 * @list holds dependencies, or lists of them, of the node @owner. The marker is on the dependency,
 * so one that is for another platform hangs from an excluded node of its own.
 */
static void add_needs(struct lock_graph *graph, size_t owner, const cJSON *list)
{
	const cJSON *need;

	cJSON_ArrayForEach(need, list) {
		const char *name = json_string(need, "name");
		struct lock_node *from = &graph->nodes[owner];

		if (platform_marker_excludes(json_string(need, "marker"))) {
			from = lock_graph_add(graph, "", NULL, NULL);
			from->excluded = true;
		}
		if (name)
			strv_add(&from->needs, name);
		else if (cJSON_IsArray(need))
			add_needs(graph, owner, need);
	}
}

static void add_node(struct lock_graph *graph, const cJSON *entry)
{
	size_t node = graph->count;

	lock_graph_add(graph, json_string(entry, "name"), json_string(entry, "version"), NULL);
	add_needs(graph, node, json_get(entry, "dependencies"));
	add_needs(graph, node, json_get(entry, "optional-dependencies"));
	add_needs(graph, node, json_get(entry, "dev-dependencies"));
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
	cJSON_ArrayForEach(entry, packages) {
		if (add_entry(lockfile, entry, err) < 0)
			return -1;
		if (lockfile->graph)
			add_node(lockfile->graph, entry);
	}
	return 0;
}

const struct lockfile_format uv_lockfile = { WORDS("uv.lock"), .read = read_lock };
