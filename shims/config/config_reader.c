#include "shims/config/config_reader.h"

#include <fnmatch.h>

#include "lib/base/dirs.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "shims/config/value.h"

struct config_origin *reading_origin(struct config_reader *reading,
				     const struct manager_config *config,
				     const struct config_source *source, char *name, char *dir)
{
	struct config_origin *origin = xcalloc(1, sizeof(*origin));

	origin->config = config;
	origin->source = source;
	origin->name = name;
	origin->dir = dir;
	origin->base = source->format && source->format->paths_from_cwd
			       ? reading->job->project.cwd ?: reading->job->cwd
			       : dir;
	return *array_push(reading->origins, reading->origin_count) = origin;
}

bool reading_is_own(const struct config_reader *reading, const struct manager_config *config)
{
	return reading->own && (config == reading->own || config == reading->own->base);
}

bool key_fits(const char *key, const char *patterns)
{
	char pattern[64];

	for (const char *at = patterns; *at; at += strspn(at, " ")) {
		size_t len = strcspn(at, " ");

		*(char *)mempcpy(pattern, at, len < sizeof(pattern) ? len : 0) = '\0';
		if ((*at == *key || *at == '*') && fnmatch(pattern, key, FNM_PATHNAME) == 0)
			return true;
		at += len;
	}
	return false;
}

bool key_leads_to(const char *key, const char *patterns)
{
	autoclear(strv) each = { 0 };

	if (strchr(patterns, '/'))
		strv_split(&each, patterns, " ");
	strv_each(pattern, &each) {
		for (char *slash; (slash = strrchr(pattern, '/'));) {
			*slash = '\0';
			if (key_fits(key, pattern))
				return true;
		}
	}
	return false;
}

const struct config_finding *reading_strongest(const struct config_reader *reading,
					       const struct manager_config *config,
					       const char *keys, bool users_only)
{
	const struct config_finding *best = NULL;

	array_each(finding, reading->findings, reading->finding_count) {
		const struct config_origin *origin = finding->origin;

		if ((origin->config != config &&
		     (origin->config != config->base || !config->shares_names)) ||
		    (users_only && origin->author != AUTHOR_USER) || !*finding->value ||
		    !key_fits(finding->key, keys) ||
		    (config == reading->own && config->ignores &&
		     config->ignores(reading, finding)))
			continue;
		/* A project's .npmrc stands over the user's files of the manager's own. */
		if (!best || origin->source->kind < best->origin->source->kind)
			best = finding;
	}
	return best;
}

const struct config_finding *reading_find(const struct config_reader *reading,
					  const struct manager_config *config, const char *keys)
{
	return reading_strongest(reading, config, keys, false);
}

char *reading_path(const struct config_reader *reading, const struct manager_config *config,
		   const char *keys)
{
	const struct config_finding *found = reading_strongest(reading, config, keys, true);

	return found ? finding_path(found) : NULL;
}

char *finding_path(const struct config_finding *finding)
{
	autofree char *value = value_expand(finding->value, finding->origin->source->format, NULL);

	return path_expand(dirs_home(), finding->origin->base, value);
}

cJSON *reading_copy(struct config_reader *reading, const char *name,
		    const struct config_format *format)
{
	array_each(copy, reading->copies, reading->copy_count)
		if (str_eq(copy->name, name))
			return copy->tree;

	struct config_copy *copy = array_push(reading->copies, reading->copy_count);

	*copy = (struct config_copy){ name, format, cJSON_CreateObject() };
	return copy->tree;
}

static bool holds_toolchain(const struct sandbox_plan *sandbox, const char *path)
{
	array_each(mount, sandbox->mounts, sandbox->mount_count) {
		const char *below = path_below(mount->target, path);

		if (below && *below && mount->role == ROLE_TOOLCHAIN)
			return true;
	}
	return false;
}

/* Where a grant or a toolchain shows the host's own folders, only what exists can be covered. */
char *reading_target(const struct config_reader *reading, const char *place)
{
	autofree char *path = path_absolute(dirs_home(), place);
	const struct mount *around = sandbox_plan_find(reading->sandbox, path);

	if (around && around->kind != MOUNT_SCRATCH) {
		autofree char *given = take_ptr(&path);

		path = dirs_resolve(given);
		around = sandbox_plan_find(reading->sandbox, path);
	}
	if (around && around->kind != MOUNT_SCRATCH && access(path, F_OK) < 0)
		return NULL;
	if (path_within(path, reading->root) ||
	    (reading->root && path_within(reading->root, path)) ||
	    holds_toolchain(reading->sandbox, path))
		return NULL;
	return take_ptr(&path);
}

char *reading_cache(struct config_reader *reading, const char *name, const char *place)
{
	autofree char *source = xasprintf("%s/data/%s", reading->job->cache, name);
	char *target = reading_target(reading, place) ?: xstrdup(source);

	sandbox_plan_mount(reading->sandbox, MOUNT_CACHE, target, source, ROLE_CACHE);
	return target;
}

void reading_leave_out(struct config_reader *reading, enum notice_level level, const char *event,
		       const char *subject, char *line)
{
	notice_add(&reading->job->notices, level, event, subject, NULL, "%s", line);
	strv_take(&reading->left_out, line);
}

void config_reader_clear(struct config_reader *reading)
{
	array_each(origin, reading->origins, reading->origin_count) {
		free((*origin)->name);
		free((*origin)->dir);
		free(*origin);
	}
	array_each(finding, reading->findings, reading->finding_count) {
		free(finding->key);
		free(finding->owner);
		free(finding->value);
	}
	array_each(copy, reading->copies, reading->copy_count)
		cJSON_Delete(copy->tree);
	free(reading->origins);
	free(reading->findings);
	free(reading->copies);
	strv_clear(&reading->approved);
	strv_clear(&reading->claims);
	strv_clear(&reading->left_out);
}
