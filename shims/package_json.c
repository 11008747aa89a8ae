#include "shims/package_json.h"

#include "lib/base/mem.h"
#include "lib/base/str.h"
#include "lib/base/yaml.h"

#define MANIFEST "package.json"
#define WORKSPACE_FILE "pnpm-workspace.yaml"
#define NESTING_MAX 8

void package_json_members(const cJSON *manifest, const cJSON *workspace, struct strv *patterns)
{
	json_strings(manifest, "workspaces", patterns);
	json_strings(json_get(manifest, "workspaces"), "packages", patterns);
	json_strings(workspace, "packages", patterns);
}

static void add_members(const char *dir, struct strv *patterns)
{
	autojson cJSON *manifest = layout_read(dir, MANIFEST, jsonc_parse);
	autojson cJSON *workspace = layout_read(dir, WORKSPACE_FILE, yaml_parse);

	package_json_members(manifest, workspace, patterns);
}

/* The path in what stands for a version. */
static const char *range_path(const char *range)
{
	static const char *const protocols[] = { "file://",
						 "file:", "link:", "portal:", "git+file://" };

	array_each(protocol, protocols, ARRAY_LEN(protocols))
		if (str_starts(range, *protocol))
			return str_after(range, *protocol);
	if (str_starts(range, "workspace:."))
		return str_after(range, "workspace:");
	return str_matches(range, WORDS(".", "..", "./*", "../*", "/*", "~/*")) ? range : NULL;
}

static char *without_fragment(const char *path)
{
	return path ? xstrndup(path, strcspn(path, "#")) : NULL;
}

static char *spec_path(const char *spec)
{
	const char *path = range_path(spec);
	const char *at = *spec ? strchr(spec + 1, '@') : NULL;

	return without_fragment(path || !at ? path : range_path(at + 1));
}

static void add_ranges(const cJSON *table, struct strv *paths, int depth)
{
	if (!cJSON_IsObject(table) || depth == NESTING_MAX)
		return;
	for (const cJSON *item = table->child; item; item = item->next) {
		char *path = without_fragment(range_path(cJSON_GetStringValue(item)));

		if (path)
			strv_take(paths, path);
		add_ranges(item, paths, depth + 1);
	}
}

static void add_local_paths(const char *dir, struct strv *paths)
{
	static const char *const tables[] = { "dependencies", "devDependencies",
					      "optionalDependencies", "overrides", "resolutions" };
	autojson cJSON *manifest = layout_read(dir, MANIFEST, jsonc_parse);
	autojson cJSON *workspace = layout_read(dir, WORKSPACE_FILE, yaml_parse);

	array_each(table, tables, ARRAY_LEN(tables))
		add_ranges(json_get(manifest, *table), paths, 0);
	add_ranges(json_get(json_get(manifest, "pnpm"), "overrides"), paths, 0);
	add_ranges(json_get(workspace, "overrides"), paths, 0);
}

const struct manifest_format package_json_format = {
	.name = MANIFEST,
	.parse = jsonc_parse,
	.workspace_file = WORKSPACE_FILE,
	.members = add_members,
	.local_paths = add_local_paths,
	.spec_path = spec_path,
};
