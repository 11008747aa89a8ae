#include "shims/uv/interpreter.h"

#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "lib/base/toml.h"
#include "shims/direct.h"

#define MARKER "pyvenv.cfg"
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
	search->plan->contain = "uv would start a Python that runs the code of installed packages";

	autofree char *environment = is_users ? environment_of(path) : NULL;

	show(search, environment);
}

/* Add the lines of the nearest file @name. */
static void read_lines(const char *start, const char *name, struct strv *lines)
{
	autofree char *dir = direct_nearest(start, name);
	autofree char *path = dir ? path_join(dir, name) : NULL;
	autoclear(buf) text = { 0 };

	if (path && file_read(AT_FDCWD, path, TEXT_MAX, &text, NULL) == 0)
		strv_split(lines, buf_str(&text), "\n");
}

static void consider_setting(const struct search *search, const char *file, bool nested)
{
	autofree char *dir = direct_nearest(search->base, file);
	autojson cJSON *tree = dir ? layout_read(dir, file, toml_parse) : NULL;
	const cJSON *settings = nested ? json_get(json_get(tree, "tool"), "uv") : tree;

	consider(search, json_string(json_get(settings, "pip"), "python"), false);
}

/* Returns whether a Python is asked for, by the user or by a version file. */
static bool consider_requests(const struct search *search)
{
	const struct cmdline *cmdline = &search->job->cmdline;
	const char *chosen = cmdline_option(cmdline, "python") ?: getenv("UV_PYTHON");
	autoclear(strv) pinned = { 0 };

	consider(search, chosen, true);
	if (str_starts(cmdline->verb, "python "))
		consider(search, strv_words(&cmdline->operands)[0], true);
	read_lines(search->base, ".python-version", &pinned);
	read_lines(search->base, ".python-versions", &pinned);
	strv_each(line, &pinned)
		consider(search, str_trim(line), false);
	consider_setting(search, "pyproject.toml", true);
	consider_setting(search, "uv.toml", false);
	return (chosen && *chosen) || pinned.len;
}

static void consider_environments(const struct search *search)
{
	autofree char *holder = direct_nearest(search->base, ".venv");
	autofree char *nearest = holder ? path_join(holder, ".venv") : NULL;
	autofree char *around = environment_of(search->base);
	autoclear(strv) dirs = { 0 };

	consider(search, getenv("VIRTUAL_ENV"), true);
	consider(search, getenv("UV_PROJECT_ENVIRONMENT"), true);
	consider(search, getenv("CONDA_PREFIX"), true);
	consider(search, nearest, true);
	consider(search, around, true);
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
static void answer_for_environment(const struct search *search)
{
	const char *folder = strv_words(&search->job->cmdline.operands)[0];
	autofree char *project = path_absolute(search->base, folder ?: ".");
	autofree char *environment = path_join(project, ".venv");
	autoclear(strv) lines = { 0 };

	if (access(environment, F_OK) < 0)
		return;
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

void uv_hold_interpreters(const struct job *job, const char *base, struct direct_plan *plan)
{
	const struct cmdline *cmdline = &job->cmdline;
	const struct search search = { job, base, plan };
	bool uses_environment = str_in(cmdline->verb, use_environment);

	/* These may ask a program named "keyring" for the login. */
	if (cmdline->class == CLASS_ACCOUNT)
		hide_environments(&search);
	if ((!uses_environment && !str_in(cmdline->verb, use_system)) ||
	    cmdline_has(cmdline, "help"))
		return;

	bool is_requested = consider_requests(&search);

	if (uses_environment && !cmdline_has(cmdline, "system"))
		consider_environments(&search);
	if (str_eq(cmdline->verb, "init") && !is_requested)
		answer_for_environment(&search);
	hide_environments(&search);
	show_option(&search, "target");
	show_option(&search, "prefix");
}
