#include "shims/uv/interpreter.h"

#include "lib/base/dirs.h"
#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "lib/base/toml.h"
#include "shims/direct.h"
#include "shims/uv/uv.h"

#define MARKER "pyvenv.cfg"
#define STARTS_PYTHON "uv would start a Python that runs the code of installed packages"
#define TEXT_MAX ((size_t)1 << 20)

/* These look for a virtual environment first. The others want a Python of the system's. */
static const char *const use_environment[] = {
	"pip list", "pip freeze",  "pip show", "pip tree",	     "pip check", "pip uninstall",
	"tree",	    "python find", "audit",    "workspace metadata", NULL,
};

static const char *const use_system[] = {
	"init", "venv", "python", "python list", "python pin", NULL,
};

struct search {
	const struct job *job;
	const char *base;
	struct direct_plan *plan;
	struct strv folders; /* Where uv may look for a project's files, the nearest first. */
};

/* The environment that holds @path, or NULL. */
static char *environment_of(const char *path)
{
	return direct_nearest(path, MARKER);
}

static bool is_installed_code(const struct job *job, const char *path)
{
	autofree char *environment = environment_of(path);

	return environment || path_within(path, job->project.root);
}

static void show(const struct search *search, const char *path)
{
	if (path && !path_within(path, search->job->project.root) &&
	    search->job->cmdline.class == CLASS_INFO)
		strv_add_new(&search->plan->reads, path);
}

/* @name may be a version, or the path of a Python or its folder. Only the user's may be shown. */
static void consider(const struct search *search, const char *name, bool is_users)
{
	autofree char *path = name && *name ? path_absolute(search->base, name) : NULL;

	if (!path || access(path, F_OK) < 0 || !is_installed_code(search->job, path))
		return;
	search->plan->contain = STARTS_PYTHON;

	autofree char *environment = is_users ? environment_of(path) : NULL;

	show(search, environment);
}

/* Add the folder @name, as written and past its links, and every folder above. */
static void add_folders(struct search *search, const char *name)
{
	autofree char *dir = path_absolute(search->base, name ?: ".");
	autofree char *real = dirs_resolve(dir);

	do
		strv_add_new(&search->folders, dir);
	while (path_up(dir));
	do
		strv_add_new(&search->folders, real);
	while (path_up(real));
}

static void read_lines(const char *dir, const char *name, struct strv *lines)
{
	autofree char *path = path_join(dir, name);
	autoclear(buf) text = { 0 };

	if (file_read(AT_FDCWD, path, TEXT_MAX, &text, NULL) == 0)
		strv_split(lines, buf_str(&text), "\n");
}

/* Returns whether a version file in @dir asks for a Python. */
static bool consider_pins(const struct search *search, const char *dir)
{
	autoclear(strv) lines = { 0 };
	bool asks = false;

	read_lines(dir, ".python-version", &lines);
	if (!file_exists_in(dir, ".python-version"))
		read_lines(dir, ".python-versions", &lines);
	strv_each(line, &lines) {
		const char *request = str_trim(line);

		consider(search, request, false);
		asks = asks || (*request && *request != '#');
	}
	return asks;
}

static void consider_setting(const struct search *search, const char *dir, const char *file)
{
	autofree char *path = path_absolute(dir, file);
	autoclear(buf) text = { 0 };
	struct error err = { 0 };

	if (file_read(AT_FDCWD, path, TEXT_MAX, &text, NULL) < 0)
		return;
	autojson cJSON *tree = toml_parse(buf_str(&text), text.len, &err);
	const cJSON *settings = json_get(json_get(tree, "tool"), "uv") ?: tree;

	consider(search, json_string(json_get(settings, "pip"), "python"), false);
}

/* The Python that the command line asks for, or NULL. */
static const char *typed_request(const struct cmdline *cmdline)
{
	const char *const *operands = strv_words(&cmdline->operands);

	if (str_eq(cmdline->verb, "python"))
		return operands[0] ? operands[1] : NULL;
	return str_starts(cmdline->verb, "python ") ? operands[0]
						    : uv_setting(cmdline, "python", "UV_PYTHON");
}

static void consider_files(const struct search *search)
{
	const struct cmdline *cmdline = &search->job->cmdline;
	const char *named = uv_setting(cmdline, "config-file", "UV_CONFIG_FILE");
	autofree char *config = dirs_xdg("XDG_CONFIG_HOME", ".config");
	autofree char *users = path_join(config, "uv");
	bool is_pip = str_starts(cmdline->verb, "pip ");

	strv_each(dir, &search->folders) {
		consider_pins(search, dir);
		if (is_pip) {
			consider_setting(search, dir, "pyproject.toml");
			consider_setting(search, dir, "uv.toml");
		}
	}
	consider_pins(search, users);
	if (is_pip)
		consider_setting(search, named ? search->base : users, named ?: "uv.toml");
}

/* A relative name starts at the workspace's root, which may be any folder above the project. */
static void consider_nearest(const struct search *search, const char *name)
{
	strv_each(dir, &search->folders) {
		autofree char *path = path_absolute(dir, name);

		consider(search, path, true);
		if (file_exists_in(path, MARKER))
			return;
	}
}

static void consider_environments(const struct search *search)
{
	const char *projects = getenv("UV_PROJECT_ENVIRONMENT");
	autofree char *around = environment_of(search->base);
	autoclear(strv) dirs = { 0 };

	consider(search, getenv("VIRTUAL_ENV"), true);
	consider(search, getenv("CONDA_PREFIX"), true);
	consider(search, around, true);
	consider_nearest(search, ".venv");
	if (projects && *projects)
		consider_nearest(search, projects);
	strv_split(&dirs, getenv("PATH"), ":");
	strv_each(dir, &dirs) {
		autofree char *python = path_join(dir, "python");

		consider(search, python, true);
	}
}

/* uv passes over the environments on PATH, but only once it has started each. */
static void hide_environments(const struct search *search)
{
	autoclear(strv) dirs = { 0 }, kept = { 0 };

	strv_split(&dirs, getenv("UV_PYTHON_SEARCH_PATH") ?: getenv("PATH"), ":");
	strv_each(dir, &dirs) {
		autofree char *path = path_absolute(search->base, dir);

		if (!is_installed_code(search->job, path))
			strv_add(&kept, dir);
	}

	autofree char *text = strv_join(&kept, ":");

	if (kept.len < dirs.len)
		strv_addf(&search->plan->env, "%s=%s",
			  getenv("UV_PYTHON_SEARCH_PATH") ? "UV_PYTHON_SEARCH_PATH" : "PATH", text);
}

/* Asked for no version, `uv init` takes that of the folder's environment. Its marker tells. */
static void answer_for_environment(const struct search *search, const char *folder)
{
	const struct cmdline *cmdline = &search->job->cmdline;
	autofree char *project = path_absolute(search->base, folder ?: ".");
	autofree char *environment = path_join(project, ".venv");
	autoclear(strv) lines = { 0 };

	if (access(environment, F_OK) < 0)
		return;
	if (!uv_setting(cmdline, "no-config", "UV_NO_CONFIG") && consider_pins(search, project))
		return;
	/* Whether uv heeds a version file further up depends on where it finds a workspace. */
	strv_each(dir, &search->folders)
		if (consider_pins(search, dir))
			consider(search, environment, false);
	read_lines(environment, MARKER, &lines);
	strv_each(line, &lines) {
		char *rest = str_starts(line, "version") ? strchr(line, '=') : NULL;
		unsigned long major = rest ? strtoul(rest + 1, &rest, 10) : 0;

		if (major && *rest == '.') {
			strv_addf(&search->plan->env, "UV_PYTHON=%lu.%lu", major,
				  strtoul(rest + 1, NULL, 10));
			return;
		}
	}
	consider(search, environment, false);
}

static void show_option(const struct search *search, const char *option)
{
	const char *folder = cmdline_option(&search->job->cmdline, option);
	autofree char *path = folder ? path_absolute(search->base, folder) : NULL;

	show(search, path);
}

/* These change the user's own Pythons and settings, which the sandbox does not hold. */
static bool writes_to_home(const struct cmdline *cmdline)
{
	return str_eq(cmdline->verb, "python") ||
	       (str_eq(cmdline->verb, "python pin") && cmdline_has(cmdline, "global"));
}

static void hold(struct search *search)
{
	const struct cmdline *cmdline = &search->job->cmdline;
	const char *request = typed_request(cmdline);
	const char *project = uv_setting(cmdline, "project", "UV_PROJECT");
	bool is_init = str_eq(cmdline->verb, "init"), has_script = cmdline_has(cmdline, "script");
	const char *target = is_init ? strv_words(&cmdline->operands)[0] ?: project : NULL;
	bool uses_environment = str_in(cmdline->verb, use_environment) || (is_init && has_script);

	add_folders(search, project);
	add_folders(search, target);
	add_folders(search, NULL);
	consider(search, request, true);
	if (!request || uses_environment)
		consider_files(search);
	if (uses_environment && !uv_wants_system(cmdline))
		consider_environments(search);
	if (is_init && !has_script && !request)
		answer_for_environment(search, target);
	/* A script's environment is in the cache. Of two folders, one is an unknown option's value.
	 */
	if (is_init ? cmdline->operands.len > 1 : has_script)
		search->plan->contain = STARTS_PYTHON;
	hide_environments(search);
	for (const char *const *option = WORDS("target", "prefix", "script"); *option; option++)
		show_option(search, *option);
}

void uv_hold_interpreters(const struct job *job, const char *base, struct direct_plan *plan)
{
	const struct cmdline *cmdline = &job->cmdline;
	struct search search = { job, base, plan, { 0 } };

	/* These may ask a program named "keyring" for the login. */
	if (cmdline->class == CLASS_ACCOUNT)
		hide_environments(&search);
	if ((str_in(cmdline->verb, use_environment) || str_in(cmdline->verb, use_system)) &&
	    !cmdline_has(cmdline, "help rm"))
		hold(&search);
	if (plan->contain && writes_to_home(cmdline))
		plan->refusal =
			STARTS_PYTHON ", and in the sandbox the change would be lost; ask "
				      "for a version, or for a Python outside any environment";
	strv_clear(&search.folders);
}
