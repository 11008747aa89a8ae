/* pnpm-lock.yaml, from version 5 on. pnpm 11 puts its own packages in a document before it. */
#include "shims/lockfile.h"

#include "lib/base/mem.h"
#include "lib/base/str.h"
#include "lib/base/yaml.h"
#include "shims/platform.h"
#include "shims/pnpm/pnpm.h"

/* Keys are "NAME@SOURCE", in version 6 "/NAME@VERSION(PEERS)", in 5 "/NAME/VERSION_PEERS". */
static char *spec_of(const char *key, bool slashed)
{
	char *spec = xstrdup(key + (*key == '/'));
	char *scope_end = *spec == '@' ? strchr(spec, '/') : spec;
	char *name_end = slashed && scope_end && *scope_end ? strchr(scope_end + 1, '/') : NULL;

	if (name_end) {
		*name_end = '@';
		name_end[strcspn(name_end, "_")] = '\0';
	}
	spec[strcspn(spec, "(")] = '\0';
	return spec;
}

static int add_entry(struct lockfile *lockfile, const cJSON *entry, bool slashed, struct error *err)
{
	const cJSON *resolution = json_get(entry, "resolution");
	const char *url = json_string(resolution, "tarball"),
		   *type = json_string(resolution, "type");
	const char *name = json_string(entry, "name"), *version = json_string(entry, "version");
	autofree char *spec = spec_of(entry->string, slashed);

	if (str_eq(type, "directory"))
		return 0;
	if (type)
		url = "git:";
	if (!name)
		return lockfile_add_spec(lockfile, spec, url, err);
	return lockfile_add_npm(lockfile, name, type || str_starts(url, "file:") ? url : version,
				url, err);
}

/* From version 9 on, "packages" has the platforms, and "snapshots" the rest. */
static void add_nodes(struct lock_graph *graph, const cJSON *document, bool slashed)
{
	const cJSON *packages = json_get(document, "packages"), *entry;
	const cJSON *snapshots = json_get(document, "snapshots");
	struct table unfit = { 0 };

	lock_graph_add(graph, NULL, NULL, document);
	cJSON_ArrayForEach(entry, json_get(document, "importers"))
		lock_graph_add(graph, NULL, NULL, entry);
	cJSON_ArrayForEach(entry, packages) {
		autofree char *spec = spec_of(entry->string, slashed);

		if (platform_fields_exclude(entry))
			table_get(&unfit, spec, sizeof(struct table_key));
	}
	if (!cJSON_IsObject(snapshots))
		snapshots = packages;
	cJSON_ArrayForEach(entry, snapshots) {
		autofree char *spec = spec_of(entry->string, slashed);

		lock_graph_add(graph, spec, NULL, entry)->excluded =
			str_eq(json_string(entry, "optional"), "true") && table_find(&unfit, spec);
	}
	table_release(&unfit, NULL);
}

/* Whether a project of @document depends on a package that is not a folder. */
static bool needs_packages(const cJSON *document)
{
	const cJSON *importer, *group, *entry;

	cJSON_ArrayForEach(importer, json_get(document, "importers"))
		cJSON_ArrayForEach(group, importer)
			cJSON_ArrayForEach(entry, group)
				if (json_string(entry, "version") &&
				    !str_starts(json_string(entry, "version"), "link:"))
					return true;
	return false;
}

static int read_lock(struct lockfile *lockfile, const struct buf *text, struct error *err)
{
	autojson cJSON *documents = yaml_parse_all(text->data, text->len, err);
	const cJSON *document, *entry;

	if (!documents)
		return -1;
	if (!documents->child)
		return error_set(err, "it has no lockfileVersion");
	cJSON_ArrayForEach(document, documents) {
		const char *version = json_string(document, "lockfileVersion");
		const cJSON *packages = json_get(document, "packages");

		if (!version)
			return error_set(err, "it has no lockfileVersion");
		if (!packages && needs_packages(document))
			return error_set(err, "it lists dependencies, and has no \"packages\"");
		if (packages && !cJSON_IsObject(packages))
			return error_set(err, "its \"packages\" is not a map");
		cJSON_ArrayForEach(entry, packages)
			if (add_entry(lockfile, entry, str_starts(version, "5"), err) < 0)
				return -1;
		if (lockfile->graph)
			add_nodes(lockfile->graph, document, str_starts(version, "5"));
	}
	return 0;
}

const struct lockfile_format pnpm_lockfile = { WORDS("pnpm-lock.yaml"), .read = read_lock };
