#include "shims/bins.h"

#include <glob.h>

#include "lib/base/dirs.h"
#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "lib/base/text.h"
#include "lib/base/toml.h"
#include "shims/package_json.h"
#include "shims/wanted.h"

#define MODULES "/node_modules/"

/* One that lies inside another package is named by both, and so is nobody's choice. */
static char *node_owner(const char *path, const char *target)
{
	const char *name = target ? strstr(target, MODULES) : NULL;

	(void)path;
	/* pnpm and Bun keep the real folders in one whose name starts with a dot. */
	if (name && name[strlen(MODULES)] == '.')
		name = strstr(name + 1, MODULES);
	if (!name)
		return NULL;
	name += strlen(MODULES);
	const char *last = name;

	while (strstr(last, MODULES))
		last = strstr(last, MODULES) + strlen(MODULES);
	size_t len = strcspn(last, "/");

	if (*last == '@' && last[len])
		len += 1 + strcspn(last + len + 1, "/");
	return xstrndup(name, (size_t)(last - name) + len);
}

/* pnpm installs a pinned runtime. An optional peer leaves its name free for any package. */
static void add_declared(const cJSON *manifest, struct strv *names)
{
	const cJSON *runtime = json_get(json_get(manifest, "devEngines"), "runtime"), *item;

	for (const char *const *kind = WORDS("dependencies", "devDependencies",
					     "optionalDependencies", "peerDependencies");
	     *kind; kind++)
		cJSON_ArrayForEach(item, json_get(manifest, *kind))
			if (!str_eq(*kind, "peerDependencies") ||
			    !json_get(json_get(manifest, "peerDependenciesMeta"), item->string))
				strv_add(names, item->string ?: "");
	strv_add(names, json_string(runtime, "name") ?: "");
	cJSON_ArrayForEach(item, runtime)
		strv_add(names, json_string(item, "name") ?: "");
}

/* A script can add its package to a manifest. So a new entry counts only if it was typed. */
static void add_typed(const struct job *job, const cJSON *manifest, struct strv *names)
{
	autoclear(strv) declared = { 0 };

	add_declared(manifest, &declared);
	strv_each(spec, &job->cmdline.operands) {
		size_t len = *spec ? 1 + strcspn(spec + 1, "@") : 0;

		strv_take(names, xstrndup(spec, len));
		/* A folder, an archive or a repository is mostly named after its package. */
		strv_each(name, &declared)
			if (*name && strpbrk(spec, "/:") &&
			    str_starts(path_name(spec), path_name(name)))
				strv_add(names, name);
	}
}

/* A dependency can take a member's name by an alias, but it cannot lie in the member's folder. */
static bool is_in_member(const struct baseline *before, const struct baseline_file *manifest,
			 const char *target)
{
	autofree char *folder = path_join(before->root, manifest->path);
	autofree char *real = dirs_resolve(target);
	const char *below = path_up(folder) ? path_below(real, folder) : NULL;

	return below && !str_matches(below, WORDS("node_modules/*", "*" MODULES "*"));
}

static void node_chosen(const struct job *job, const struct baseline *before, const char *target,
			struct strv *names)
{
	array_each(file, before->files, before->count) {
		autoclear(buf) text = { 0 };

		if (!str_eq(path_name(file->path), package_json_format.name))
			continue;
		buf_add(&text, buf_str(&file->bytes), file->bytes.len);
		text_normalize(&text);
		autojson cJSON *was = jsonc_parse(buf_str(&text), text.len, NULL);
		autojson cJSON *is = layout_read(before->root, file->path, jsonc_parse);

		if (json_string(was, "name") && is_in_member(before, file, target))
			strv_add(names, json_string(was, "name"));
		add_declared(was, names);
		add_typed(job, is, names);
	}
	add_typed(job, NULL, names);
}

/* Each installed package lists its files in NAME-VERSION.dist-info/RECORD. */
static char *python_owner(const char *path, const char *target)
{
	autofree char *bin = path_parent(path);
	autofree char *pattern = path_join(bin, "../lib/*/site-packages/*.dist-info/RECORD");
	autofree char *entry = xasprintf("../bin/%s,", path_name(path));
	char *owner = NULL;
	glob_t records;

	(void)target;
	if (glob(pattern, 0, NULL, &records) != 0)
		return NULL;
	for (size_t i = 0; i < records.gl_pathc && !owner; i++) {
		autofree char *folder = path_parent(records.gl_pathv[i]);
		autofree char *name = xstrndup(path_name(folder), strcspn(path_name(folder), "-"));
		autoclear(buf) text = { 0 };

		if (file_read(AT_FDCWD, records.gl_pathv[i], MANIFEST_MAX, &text, NULL) == 0 &&
		    strstr(buf_str(&text), entry))
			owner = package_name(ECOSYSTEM_PYPI, name);
	}
	globfree(&records);
	return owner;
}

static void python_chosen(const struct job *job, const struct baseline *before, const char *target,
			  struct strv *names)
{
	autoclear(packages) wanted = { 0 };

	(void)target;
	wanted_collect(&wanted, job, true);
	packages_each(package, &wanted)
		strv_add(names, package->name);
	array_each(file, before->files, before->count) {
		if (!str_eq(path_name(file->path), "pyproject.toml"))
			continue;
		autojson cJSON *manifest = toml_parse(buf_str(&file->bytes), file->bytes.len, NULL);
		const char *own = json_string(json_get(manifest, "project"), "name");

		strv_take(names, package_name(ECOSYSTEM_PYPI, own ?: "") ?: xstrdup(""));
	}
}

const struct bin_layout bin_layouts[] = {
	{ "npm", "node_modules", "node_modules/.bin", "*node", NULL, false, node_owner,
	  node_chosen },
	{ "uv", "pyvenv.cfg", "bin", "*python*",
	  WORDS("python", "python[0-9]*", "pypy*", "graalpy*", "activate*", "deactivate*", "pydoc*",
		"pip", "pip[0-9]*"),
	  true, python_owner, python_chosen },
	{ 0 },
};
