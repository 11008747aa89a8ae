/*
 * Any archive can give itself any name, and an alias puts it in any folder. pnpm and Yarn 4 say
 * where a package is from. For the others, every manifest that names it must ask the registry.
 */
#include "shims/scripts/package_origin.h"

#include <ctype.h>

#include "lib/base/env.h"
#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "lib/base/tree.h"
#include "lib/ecosystems/protocol.h"
#include "shims/package_files.h"
#include "shims/package_json.h"

#define DEPTH_MAX 32

struct origin_search {
	const char *name;
	const char *own; /* Its folder, from the holder. */
	bool asked_for; /* From a registry, by that name. */
	bool doubted;
};

static const char *const installed_tables[] = { "dependencies", "optionalDependencies",
						"peerDependencies", NULL };
static const char *const project_tables[] = { "devDependencies", "overrides", "resolutions", "pnpm",
					      "catalog",	 "catalogs",  "workspaces",  NULL };

const char *package_origin_claim(const struct package_script *script)
{
	const char *name = json_string(script->manifest, "name");

	return name && ecosystem_row(ECOSYSTEM_NPM)->is_name(name) ? name : script->name;
}

/* What follows "@name@" in @text, or NULL. */
static const char *after_name(const char *text, const char *name)
{
	return str_after(str_after(text, name), "@");
}

static bool is_registrys(const char *range, const char *name)
{
	const char *alias = str_after(range, "npm:");

	if (alias)
		return str_eq(alias, name) || after_name(alias, name);
	return str_starts(range, "catalog:") ||
	       !(strpbrk(range, ":/") || *range == '.' || package_files_is_archive(range));
}

static void note_range(struct origin_search *search, const char *range)
{
	*(is_registrys(range, search->name) ? &search->asked_for : &search->doubted) = true;
}

/* An override's key may have a path in front of the name, and a range after it. */
static void read_table(struct origin_search *search, const cJSON *table, bool named, int depth)
{
	for (const cJSON *item = table && depth < DEPTH_MAX ? table->child : NULL; item;
	     item = item->next) {
		const char *key = item->string ?: "", *at = strstr(key, search->name);
		bool names = (named && str_eq(key, ".")) ||
			     (at && strchr("@", at[strlen(search->name)]) &&
			      (at == key || strchr("/>", at[-1])));

		if (names && cJSON_IsString(item))
			note_range(search, item->valuestring);
		read_table(search, item, names, depth + 1);
	}
}

static void read_tables(struct origin_search *search, const cJSON *manifest,
			const char *const *tables)
{
	for (; *tables; tables++)
		read_table(search, json_get(manifest, *tables), false, 0);
}

/* What lies in its folder may have come in its own archive. */
static bool brings_packages(const cJSON *manifest)
{
	for (const char *const *table = installed_tables; *table; table++) {
		const cJSON *items = json_get(manifest, *table), *item;

		cJSON_ArrayForEach(item, items)
			if (str_matches(item->valuestring, WORDS("file:*", "link:*", "portal:*",
								 ".*", ("*" PACKAGES_FOLDER "*"))))
				return true;
	}
	for (const char *const *key = WORDS("bundleDependencies", "bundledDependencies"); *key;
	     key++)
		if (cJSON_IsTrue(json_get(manifest, *key)) ||
		    cJSON_GetArraySize(json_get(manifest, *key)))
			return true;
	return false;
}

static void read_package(struct origin_search *search, int holder, const char *path)
{
	autofree char *file = path_join(path, package_json_format.name);
	bool is_around = path_within(search->own, path) && !str_eq(search->own, path);
	autoclear(buf) text = { 0 };

	/* A key can be spelled with escapes. */
	if (file_read_inside(holder, file, MANIFEST_MAX, &text, NULL) < 0 ||
	    !(is_around || strstr(buf_str(&text), search->name) || strchr(buf_str(&text), '\\')))
		return;
	autojson cJSON *manifest = json_parse(buf_str(&text), text.len, NULL);

	read_tables(search, manifest, installed_tables);
	search->doubted |= !manifest || (is_around && brings_packages(manifest));
}

static void read_packages(struct origin_search *search, int holder, const char *path, int depth)
{
	autoclosedir DIR *stream = tree_open(holder, path);

	search->doubted |= stream && depth == DEPTH_MAX;
	for (struct dirent *entry; stream && !search->doubted && (entry = tree_next(stream));) {
		autofree char *child = path_join(path, entry->d_name);
		autofree char *nested = path_join(child, PACKAGES_FOLDER);

		if (entry->d_type != DT_DIR || *entry->d_name == '.')
			continue;
		if (*entry->d_name != '@')
			read_package(search, holder, child);
		read_packages(search, holder, *entry->d_name == '@' ? child : nested, depth + 1);
	}
}

static void read_project(struct origin_search *search, int dir, const char *name)
{
	autofree char *file = path_join(name, package_json_format.name);
	autoclear(buf) text = { 0 };
	autojson cJSON *manifest =
		file_read_inside(dir, file, MANIFEST_MAX, &text, NULL) < 0
			? NULL
			: package_json_format.parse(buf_str(&text), text.len, NULL);

	read_tables(search, manifest, installed_tables);
	read_tables(search, manifest, project_tables);
}

static void read_projects(struct origin_search *search, const struct job *job, int holder,
			  const char *path)
{
	autoclose int above = openat(holder, "..", O_PATH | O_CLOEXEC);
	const char *root = job->project.root;
	autoclose int top = path_within(path, root) ? file_open_exact(root, O_PATH, NULL) : -1;
	autoclear(strv) members = { 0 };

	read_project(search, above, ".");
	if (top < 0)
		return;
	layout_members(root, &package_json_format, &members);
	strv_add(&members, ".");
	strv_each(member, &members)
		read_project(search, top, member);
}

/* A spec with no name in front may turn out to have any. */
static void read_command(struct origin_search *search, const struct job *job)
{
	strv_each(spec, &job->cmdline.packages) {
		const char *range =
			str_eq(spec, search->name) ? "" : after_name(spec, search->name);
		autofree char *name = xstrndup(spec, *spec ? 1 + strcspn(spec + 1, "@") : 0);

		if (range)
			note_range(search, range);
		else if (!ecosystem_row(ECOSYSTEM_NPM)->is_name(name) ||
			 package_files_is_archive(name))
			search->doubted = true;
	}
}

/* npm tells a script where its archive came from, or else passes on what the manifest says. */
static void read_resolved(struct origin_search *search, const struct package_script *script,
			  const char *resolved)
{
	autoclear(url) url = { 0 };
	autoclear(target) target = { 0 };

	if (!resolved || !strchr(resolved, ':') || json_get(script->manifest, "_resolved")) {
		/* A rebuild takes any folder for a package, also one that came in another's
		 * archive. */
		search->doubted |= strstr(search->own, "/" PACKAGES_FOLDER "/") != NULL;
		return;
	}
	if (url_parse(&url, resolved, NULL) == 0)
		target_identify(&target, ECOSYSTEM_NPM, &url, NULL);
	*(str_eq(target.name, search->name) ? &search->asked_for : &search->doubted) = true;
}

/* ".pnpm/@scope+name@1.0.0_peers/node_modules/@scope/name". Other sources have words for a version.
 */
static bool is_from_store(const char *entry, const char *name)
{
	autofree char *flat = xstrdup(name);
	autofree char *inner = xasprintf("/" PACKAGES_FOLDER "/%s", name);
	char *slash = strchr(flat, '/');

	if (slash)
		*slash = '+';
	const char *version = after_name(entry, flat);

	return version && isdigit((unsigned char)*version) && str_eq(strchr(version, '/'), inner) &&
	       str_matches(version + strspn(version, "0123456789"), WORDS(".[0-9]*.[0-9]*"));
}

/* "name@npm:1.0.0", perhaps after "virtual:HASH#" or in a patch. */
static bool is_from_locator(const char *locator, const char *name)
{
	const char *reference = after_name(locator, name);

	if (str_starts(reference, "virtual:"))
		reference = str_after(strchr(reference, '#'), "#");
	return str_starts(reference, "npm:") ||
	       str_starts(after_name(str_after(reference, "patch:"), name), "npm%3A");
}

bool package_origin_is_proven(const struct package_script *script,
			      const struct script_request *request, const struct job *job,
			      int holder)
{
	const char *name = package_origin_claim(script);
	const char *agent = env_get(&request->env, "npm_config_user_agent");
	const char *locator = env_get(&request->env, "NVX_SCRIPT_LOCATOR");
	const char *own = path_below(script->folder, script->holder);
	const char *below_store = str_after(own, ".pnpm/") ?: str_after(own, ".bun/");
	const char *stored = str_ends(script->holder, "/.pnpm") ? own : below_store;

	if (!name || !own)
		return script->name != NULL;
	if (locator)
		return is_from_locator(locator, name);
	if (stored)
		return is_from_store(stored, name);

	autofree char *relative = path_join(".", own);
	autofree char *nested = xasprintf("/" PACKAGES_FOLDER "/%s", name);
	struct origin_search search = { name, relative,
					.doubted = !str_eq(own, name) && !str_ends(own, nested) };

	if (str_starts(agent, "npm/"))
		read_resolved(&search, script, env_get(&request->env, "npm_package_resolved"));
	read_command(&search, job);
	read_projects(&search, job, holder, script->holder);
	read_packages(&search, holder, ".", 0);
	return search.asked_for && !search.doubted;
}
