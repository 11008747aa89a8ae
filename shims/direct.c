#include "shims/direct.h"

#include "lib/base/dirs.h"
#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "lib/base/yaml.h"
#include "shims/grammar/words.h"

static bool is_typed_through_corepack(const struct job *job)
{
	return job->manager != job->cmdline.manager && str_eq(job->argv.items[0], "corepack");
}

void direct_command(const struct job *job, struct strv *argv)
{
	if (is_typed_through_corepack(job))
		strv_add_all(argv, WORDS("corepack", job->argv.items[1]));
	else
		strv_add(argv, job->cmdline.manager->name);
}

void direct_insert_flag(const struct job *job, struct direct_plan *plan, const char *flag)
{
	size_t at = job->cmdline.program_at;

	if (at && str_eq(job->argv.items[at - 1], "--"))
		at--;
	for (size_t i = 0; at && i < job->argv.len; i++) {
		if (i == at)
			strv_add(&plan->argv, flag);
		strv_add(&plan->argv, job->argv.items[i]);
	}
}

void direct_append_flag(struct strv *argv, const char *flag)
{
	int end = str_index("--", strv_words(argv));

	strv_insert(argv, end < 0 ? argv->len : (size_t)end, flag);
}

void direct_extend(struct direct_plan *plan, const char *name, const char *words)
{
	const char *value = getenv(name) ?: "";

	strv_addf(&plan->env, "%s=%s%s%s", name, value, *value ? " " : "", words);
}

char *direct_nearest(const char *start, const char *name)
{
	autofree char *dir = xstrdup(start);

	while (!file_exists_in(dir, name))
		if (!path_up(dir))
			return NULL;
	return take_ptr(&dir);
}

cJSON *direct_manifest(const struct job *job)
{
	autofree char *dir = direct_nearest(job->project.cwd, "package.json");

	return dir ? layout_read(dir, "package.json", jsonc_parse) : NULL;
}

/* Links are followed, as the manager follows them: what is read here only holds a command back. */
cJSON *direct_settings(const struct job *job, const char *dir, const char *name,
		       struct direct_plan *plan)
{
	static const char unread[] =
		"nvx cannot read the manager's settings for plugins to hold back";
	autofree char *path = path_join(dir, name);
	autofree char *real = realpath(path, NULL);
	autofree char *folder = real ? path_parent(real) : NULL;
	cJSON *settings = real ? layout_read(folder, path_name(real), yaml_parse) : NULL;

	if (real && !settings && job->cmdline.class == CLASS_INFO)
		plan->contain = unread;
	else if (real && !settings)
		plan->warning = unread;
	return settings;
}

const char *direct_typed_verb(const struct job *job, const char *names)
{
	strv_each(word, &job->argv)
		if (words_have(names, word) && !strv_has(&job->cmdline.operands, word))
			return word;
	return NULL;
}

bool direct_has_script(const struct job *job, const char *name)
{
	autojson cJSON *manifest = direct_manifest(job);

	return json_get(json_get(manifest, "scripts"), name);
}

bool direct_is_global(const struct job *job)
{
	return cmdline_has(&job->cmdline, "global") ||
	       str_eq(cmdline_option(&job->cmdline, "location"), "global");
}

bool direct_is_installed(const char *path)
{
	autofree char *real = dirs_resolve(path);

	return strstr(path, "/node_modules/") || strstr(real, "/node_modules/");
}

/* A workspace's member is linked there too, and is the user's own. */
static bool is_dependency_with_scripts(const char *path)
{
	autofree char *real = dirs_resolve(path);
	autofree char *dir = strstr(real, "/node_modules/") && file_is_dir(real)
				     ? direct_nearest(real, "package.json")
				     : NULL;
	autojson cJSON *manifest = dir ? layout_read(dir, "package.json", jsonc_parse) : NULL;

	return dir && strstr(dir, "/node_modules/") && (!manifest || json_get(manifest, "scripts"));
}

static bool names_dependency(const struct job *job)
{
	strv_each(operand, &job->cmdline.operands) {
		const char *written = str_after(operand, "file:") ?: operand;
		autofree char *typed = path_expand(dirs_home(), job->cwd, written);
		autofree char *moved = path_expand(dirs_home(), job->project.cwd, written);

		if (is_dependency_with_scripts(typed) || is_dependency_with_scripts(moved))
			return true;
	}
	return false;
}

void direct_hold_dependency(const struct job *job, struct direct_plan *plan)
{
	const struct cmdline *cmdline = &job->cmdline;
	bool publishes =
		str_in(cmdline->verb, WORDS("publish", "npm publish", "stage publish")) ||
		(str_eq(cmdline->verb, "stage") && strv_has(&cmdline->operands, "publish"));

	if (publishes && (is_dependency_with_scripts(job->project.cwd) || names_dependency(job)))
		plan->refusal =
			"publishing a folder in node_modules runs that package's scripts with "
			"your credentials: pack it, and publish the archive from your project";
	else if (str_in(cmdline->verb, WORDS("pack", "pm pack", "version", "pm version")) &&
		 is_dependency_with_scripts(job->project.cwd))
		plan->contain = "the package lies in node_modules, so its scripts are not your own";
}

static char *pin_in(const char *dir, const char *name)
{
	autojson cJSON *manifest = layout_read(dir, "package.json", json_parse);
	const cJSON *engine = json_get(json_get(manifest, "devEngines"), "packageManager");
	const char *version =
		str_after(str_after(json_string(manifest, "packageManager"), name), "@");

	if (cJSON_IsArray(engine))
		engine = engine->child;
	if (!version && str_eq(json_string(engine, "name"), name))
		version = json_string(engine, "version");
	return version ? xstrndup(version, strcspn(version, "+")) : NULL;
}

char *direct_pin(const struct job *job)
{
	const char *typed = is_typed_through_corepack(job) ? strchr(job->argv.items[1], '@') : NULL;
	autofree char *dir = xstrdup(job->project.cwd);
	char *pin = typed ? xstrdup(typed + 1) : NULL;

	while (!pin && !(pin = pin_in(dir, job->cmdline.manager->name)) && path_up(dir))
		;
	return pin;
}

static bool runs_on_corepack(const struct job *job)
{
	autofree char *real = job->program ? realpath(job->program, NULL) : NULL;

	return is_typed_through_corepack(job) || manager_behind(real);
}

unsigned direct_major_version(const struct job *job)
{
	autofree char *dir = job->program ? realpath(job->program, NULL) : NULL;
	autofree char *pin = runs_on_corepack(job) ? direct_pin(job) : NULL;

	if (pin)
		return (unsigned)strtoul(pin, NULL, 10);
	for (int i = 0; i < 2 && dir && path_up(dir); i++) {
		autojson cJSON *manifest = layout_read(dir, "package.json", json_parse);
		const char *name = json_string(manifest, "name");

		if (name && strstr(name, job->cmdline.manager->name))
			return (unsigned)strtoul(json_string(manifest, "version") ?: "", NULL, 10);
	}
	return 0;
}

/* Only an exact version can be looked for. For any other, corepack takes what it has. */
static bool corepack_has(const char *name, const char *pin)
{
	autofree char *cache = dirs_xdg("XDG_CACHE_HOME", ".cache");
	autofree char *usual = path_join(cache, "node/corepack");
	autofree char *folder = xasprintf("%s/v1/%s", getenv("COREPACK_HOME") ?: usual, name);

	if (pin && (strchr(pin, '/') || str_matches(pin, WORDS("[0-9]*.[0-9]*.[0-9]*"))))
		return !strchr(pin, '/') && file_exists_in(folder, pin);
	return file_is_dir(folder);
}

void direct_hold_corepack(const struct job *job, struct direct_plan *plan)
{
	bool is_sure = runs_on_corepack(job);
	autofree char *pin =
		is_sure || !str_eq(job->cmdline.manager->name, "npm") ? direct_pin(job) : NULL;
	const char *name = job->cmdline.manager->name;

	/* Behind a version manager's shim it cannot be seen, and Yarn 1 may hand over to it. */
	if (is_sure || pin)
		strv_add(&plan->env, "COREPACK_ENABLE_NETWORK=0");
	if (!is_sure || corepack_has(name, pin))
		return;
	plan->contain = "corepack would download the package manager and run it";
	strv_add_all(&plan->remedy, WORDS("corepack", "install"));
	if (!pin || (is_typed_through_corepack(job) && strchr(job->argv.items[1], '@')))
		strv_add_all(&plan->remedy, WORDS("-g", pin ? job->argv.items[1] : name));
}
