#include "shims/config/sources.h"

#include <ctype.h>
#include <errno.h>
#include <strings.h>

#include "lib/base/dirs.h"
#include "lib/base/env.h"
#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "lib/base/text.h"
#include "shims/config/sanitize.h"

#define NAMED_FILES_MAX 256

/* Change the value of a flag among the command's @words; a NULL @value takes the flag out. */
static void change_flag(struct strv *words, const char *name, const char *old, const char *value)
{
	for (size_t i = 1; i < words->len; i++) {
		char *word = words->items[i];
		bool apart = str_eq(word, old) && *words->items[i - 1] == '-';

		if (!apart && !(*word == '-' && str_ends(word, old)))
			continue;
		if (value) {
			words->items[i] =
				xasprintf("%.*s%s", (int)(strlen(word) - strlen(old)), word, value);
			free(word);
		} else if (strstr(words->items[i - apart], name)) {
			strv_remove(words, i--);
			if (apart)
				strv_remove(words, i--);
		}
	}
}

static int read_flags(struct config_reader *reading, struct config_origin *origin,
		      struct error *err)
{
	strv_each(option, &reading->job->cmdline.options) {
		autojson cJSON *tree = cJSON_CreateObject();
		autofree char *name = env_name(option);
		const char *old = option + strlen(name) + 1;

		cJSON_AddStringToObject(tree, name, old);
		if (sanitize_settings(reading, origin, tree, err) < 0)
			return -1;
		if (*old && !str_eq(json_string(tree, name), old))
			change_flag(&reading->sandbox->argv, name, old, json_string(tree, name));
	}
	return 0;
}

/* Managers export their settings, a project's among them, to scripts: always in lower case. */
static int read_variables(struct config_reader *reading, struct config_origin *origin,
			  bool exported, struct error *err)
{
	const struct config_source *source = origin->source;
	bool in_script = getenv("npm_lifecycle_event") || getenv("npm_execpath");
	autojson cJSON *tree = cJSON_CreateObject();

	for (char **assignment = environ; *assignment; assignment++) {
		if (strncasecmp(*assignment, source->prefix, strlen(source->prefix)) != 0)
			continue;
		autofree char *name = env_name(*assignment);
		const char *value = getenv(name);

		if (value && (in_script && islower((unsigned char)*name)) == exported)
			cJSON_AddStringToObject(tree, name, value);
	}
	origin->author = exported ? AUTHOR_SCRIPT : AUTHOR_USER;
	if (sanitize_settings(reading, origin, tree, err) < 0)
		return error_wrap(err, "cannot read the variables %s*", source->prefix);
	for (const cJSON *item = tree->child; item; item = item->next)
		if (!env_get(&reading->sandbox->env, item->string))
			env_set(&reading->sandbox->env, item->string, item->valuestring);
	return 0;
}

/* An old token is often left in a file as a comment. */
static bool has_secret_comment(const char *text)
{
	autofree char *lower = str_lower(xstrdup(text));

	for (char *rest = lower, *line; (line = strsep(&rest, "\n"));) {
		const char *comment = strpbrk(line, "#;");

		if (comment && !strchr(comment, '$') &&
		    str_matches(comment, WORDS("*auth[=:]*", "*token[ =:\"]*", "*password[ =:\"]*",
					       "*authident:*", "*://*:*@*")))
			return true;
	}
	return false;
}

static cJSON *read_text(struct config_reader *reading, struct config_origin *origin,
			struct buf *text, struct error *err)
{
	if (!text_normalize(text)) {
		error_set(err, "it is not a text file");
		return NULL;
	}
	autojson cJSON *tree = origin->source->format->parse(buf_str(text), text->len, err);

	if (!tree || sanitize_settings(reading, origin, tree, err) < 0)
		return NULL;
	origin->holds_secret |= !origin->source->manifest && has_secret_comment(buf_str(text));
	return take_ptr(&tree);
}

/* Any other program, and `nvx trust`, count what any manager would. */
static bool looks_above(const struct config_reader *reading, const struct config_source *source)
{
	return source->above ||
	       (source->above_for && (!reading->own || reading->own == source->above_for));
}

/* Cover the host's file with @tree. A link may lead to a file that is hidden for other reasons. */
static void cover(struct config_reader *reading, const struct config_origin *origin,
		  const char *path, const cJSON *tree)
{
	autofree char *real = dirs_resolve(path);
	autoclear(buf) text = { 0 };
	bool same_kind = str_eq(path_name(real), path_name(path)) || origin->author == AUTHOR_USER;

	if (origin->source->format->print && tree && same_kind)
		origin->source->format->print(tree, &text);
	if (sandbox_plan_shows(reading->sandbox, real) ||
	    (looks_above(reading, origin->source) && origin->author == AUTHOR_PROJECT))
		sandbox_plan_mount(reading->sandbox, MOUNT_TEXT, real, buf_str(&text),
				   origin->holds_secret ? ROLE_TOKEN : ROLE_SETTINGS);
}

/* The tool's own copy of what cannot be read here may hold anything, so it does not get one. */
static int unreadable(struct config_reader *reading, struct config_origin *origin, const char *path,
		      struct error *err)
{
	bool manifest = origin->source->manifest;

	if (reading_is_own(reading, origin->config) && !manifest) {
		err->status = STATUS_BAD_CONFIG;
		return error_wrap(err, "cannot read %s", origin->name);
	}
	reading_leave_out(reading,
			  reading_is_own(reading, origin->config) ? NOTICE_WARNING
								  : NOTICE_IF_FAILED,
			  "settings_unreadable", path,
			  xasprintf("%s%s was left out: %s", manifest ? "any registry in " : "",
				    origin->name, err->text));
	origin->holds_secret = true;
	if (!manifest)
		cover(reading, origin, path, NULL);
	*err = (struct error){ 0 };
	return 0;
}

/* @inside is the folder, which contained code may have written, that no link may lead out of. */
static int load(const char *path, const char *inside, size_t max, struct buf *text,
		struct error *err)
{
	if (access(path, F_OK) < 0)
		return error_errno(err, "open it");
	if (!inside)
		return file_read(AT_FDCWD, path, max, text, err);

	autoclose int dir = file_open_exact(inside, O_PATH | O_DIRECTORY, err);

	return dir < 0 ? -1 : file_read_inside(dir, path_below(path, inside), max, text, err);
}

/* What @copy has stands. If the format @merges, lists are joined and tables combined. */
static void add_weaker(cJSON *copy, const cJSON *tree, bool merges)
{
	for (const cJSON *item = tree->child; item; item = item->next) {
		cJSON *stronger = json_get(copy, item->string);

		if (!stronger)
			cJSON_AddItemToArray(copy, cJSON_Duplicate(item, true));
		else if (merges && stronger->type == item->type)
			add_weaker(stronger, item, merges);
	}
}

/* @inside is as for load(); a file that has one is the project's. */
static int read_file(struct config_reader *reading, const struct manager_config *config,
		     const struct config_source *source, const char *path, const char *inside,
		     struct error *err)
{
	const char *below = path_below(path, reading->job->project.root);
	autoclear(buf) text = { 0 };
	bool loaded = load(path, inside, source->manifest ? MANIFEST_MAX : CONFIG_FILE_MAX, &text,
			   err) == 0;

	if (!loaded && (err->code == ENOENT || err->code == ENOTDIR || err->code == EACCES ||
			(!inside && str_eq(path, "/dev/null")))) {
		*err = (struct error){ 0 };
		return 0;
	}
	struct config_origin *origin = reading_origin(
		reading, config, source, xstrdup(below) ?: path_abbreviate(dirs_home(), path),
		path_parent(path));

	origin->author = inside ? AUTHOR_PROJECT : AUTHOR_USER;
	if (!loaded && inside && (err->code == EXDEV || err->code == ELOOP)) {
		reading_leave_out(
			reading,
			reading_is_own(reading, config) ? NOTICE_WARNING : NOTICE_IF_FAILED,
			"settings_unreadable", path,
			xasprintf("%s was left out: it is a link that leads out of the project",
				  origin->name));
		*err = (struct error){ 0 };
		return 0;
	}
	autojson cJSON *tree = loaded ? read_text(reading, origin, &text, err) : NULL;

	if (!tree)
		return unreadable(reading, origin, path, err);
	if (source->kind == SOURCE_USER && !source->no_copy)
		add_weaker(reading_copy(reading, source->copy ?: source->name, source->format),
			   tree, source->format->merges);
	if (source->manifest && origin->holds_secret && inside && !below)
		notice_add(&reading->job->notices, NOTICE_WARNING, "setting_withheld", path, NULL,
			   "%s was hidden, since it holds a login; move that to your own settings",
			   origin->name);
	else if (source->manifest && origin->holds_secret)
		notice_add(&reading->job->notices, NOTICE_ALWAYS, "token_exposed", path, NULL,
			   "%s holds a login, which contained code can read; move it to your own "
			   "settings",
			   origin->name);
	else if (!source->manifest && (origin->holds_secret || (inside && origin->names_way_out)))
		cover(reading, origin, path, tree);
	else if (inside && !below && !source->manifest)
		sandbox_plan_mount(reading->sandbox, MOUNT_READ, path, NULL, ROLE_SETTINGS);
	return 0;
}

int source_read_in(struct config_reader *reading, const struct manager_config *config,
		   const struct config_source *source, const char *dir, struct error *err)
{
	const char *root = reading->job->project.root;
	autofree char *path = path_join(dir, source->name);

	return read_file(reading, config, source, path, path_within(dir, root) ? root : dir, err);
}

static int read_project(struct config_reader *reading, const struct manager_config *config,
			const struct config_source *source, struct error *err)
{
	const struct project *project = &reading->job->project;

	if (!reading->root)
		return 0;

	autofree char *dir =
		xstrdup(path_within(project->cwd, project->root) ? project->cwd : project->root);

	do {
		if (!path_within(dir, project->root) &&
		    (!looks_above(reading, source) || path_within(dirs_home(), dir)))
			break;
		if (source_read_in(reading, config, source, dir, err) < 0)
			return -1;
	} while (path_up(dir));
	return 0;
}

static char *usual_place(const char *name)
{
	static const char *const folders[][2] = { { "XDG_CONFIG_HOME", ".config" },
						  { "XDG_DATA_HOME", ".local/share" } };

	array_each(folder, folders, ARRAY_LEN(folders)) {
		const char *rest = path_below(name, (*folder)[1]);
		autofree char *dir = rest ? dirs_xdg((*folder)[0], (*folder)[1]) : NULL;

		if (dir)
			return path_join(dir, rest);
	}
	return path_absolute(dirs_home(), name);
}

static int read_users(struct config_reader *reading, const struct manager_config *config,
		      const struct config_source *source, struct error *err)
{
	const char *root = reading->job->project.root;
	autofree char *path = source->locate ? source->locate(reading) : NULL;

	if (!path && !source->name)
		return 0;
	if (!path)
		path = usual_place(source->name);
	if (path_within(path, root) && !reading->root)
		return 0;
	return read_file(reading, config, source, path, path_within(path, root) ? root : NULL, err);
}

/* A file in the project is the project's, whoever names it. The project names none outside. */
static int read_named_file(struct config_reader *reading, const struct manager_config *config,
			   const struct config_source *source, const char *named, enum author by,
			   struct strv *seen, struct error *err)
{
	const char *root = reading->job->project.root;
	autofree char *path = path_within(named, root) ? xstrdup(named) : dirs_resolve(named);
	bool inside = path_within(path, root);
	size_t first = reading->finding_count;

	if ((inside ? !reading->root : by != AUTHOR_USER) || str_starts(named, "/dev/fd/") ||
	    str_eq(named, "/dev/stdin") || !strv_add_new(seen, path))
		return 0;
	if (seen->len > NAMED_FILES_MAX)
		return error_exit(err, STATUS_BAD_CONFIG, "%s includes more than %d files",
				  seen->items[0], NAMED_FILES_MAX);
	if (read_file(reading, config, source, path, inside ? root : NULL, err) < 0)
		return -1;
	for (size_t i = first, end = reading->finding_count; i < end; i++) {
		const struct config_finding *finding = &reading->findings[i];
		autofree char *next =
			finding->role == CONFIG_INCLUDE ? finding_path(finding) : NULL;

		if (next && read_named_file(reading, config, source, next, finding->origin->author,
					    seen, err) < 0)
			return -1;
	}
	return 0;
}

static int read_named(struct config_reader *reading, const struct manager_config *config,
		      const struct config_source *source, struct error *err)
{
	const struct job *job = reading->job;
	const char *dir = cmdline_has(&job->cmdline, "directory cwd") ? job->project.cwd : job->cwd;
	autoclear(strv) names = { 0 };

	/* `nvx trust` has no command to name any. */
	if (!job->argv.len)
		layout_glob(dir, source->name, &names);
	else if (config == reading->own)
		source->list(reading, &names);
	strv_each(name, &names) {
		autofree char *path = path_absolute(dir, name);
		autoclear(strv) seen = { 0 };

		if (read_named_file(reading, config, source, path,
				    job->argv.len ? AUTHOR_USER : AUTHOR_PROJECT, &seen, err) < 0)
			return -1;
	}
	return 0;
}

static struct config_origin *new_origin(struct config_reader *reading,
					const struct manager_config *config,
					const struct config_source *source, const char *name)
{
	return reading_origin(reading, config, source, xstrdup(name), xstrdup(reading->job->cwd));
}

static int read_source(struct config_reader *reading, const struct manager_config *config,
		       const struct config_source *source, struct error *err)
{
	switch (source->kind) {
	case SOURCE_FLAGS:
		if (config != reading->own)
			return 0;
		return read_flags(reading, new_origin(reading, config, source, "the command line"),
				  err);
	case SOURCE_VARIABLES:
		if (read_variables(reading, new_origin(reading, config, source, "the environment"),
				   false, err) < 0)
			return -1;
		return read_variables(reading,
				      new_origin(reading, config, source, "the calling script"),
				      true, err);
	case SOURCE_PROJECT:
		return read_project(reading, config, source, err);
	case SOURCE_NAMED:
		return read_named(reading, config, source, err);
	default:
		return read_users(reading, config, source, err);
	}
}

/* Move the findings from @first on before those from @to on. */
static void move_up(struct config_reader *reading, size_t first, size_t to)
{
	for (struct config_finding *all = reading->findings; first < reading->finding_count;
	     first++) {
		struct config_finding moved = all[first];

		memmove(all + to + 1, all + to, (first - to) * sizeof(moved));
		all[to++] = moved;
	}
}

int sources_read(struct config_reader *reading, const struct manager_config *config,
		 struct error *err)
{
	size_t previous = 0;

	for (const struct config_source *source = config->sources; source->kind; source++) {
		size_t first = reading->finding_count;

		if (read_source(reading, config, source, err) < 0)
			return -1;
		if (source->outranks)
			move_up(reading, first, previous);
		previous = first;
	}
	return 0;
}
