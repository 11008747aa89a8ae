/* `uv run` would sync first: that step is run by itself, contained. */
#include <errno.h>

#include "lib/base/dirs.h"
#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "lib/base/toml.h"
#include "shims/direct.h"
#include "shims/uv/interpreter.h"
#include "shims/uv/script.h"
#include "shims/uv/uv.h"

#define MANIFEST "pyproject.toml"

static const char *const only_for_run[] = {
	"module", "script", "gui-script", "env-file", "no-env-file", "exact", "inexact", NULL,
};

/* Whether uv gives @path to Python: a script, a package's folder or a zip archive. */
static bool is_python(const char *path)
{
	autofree char *name = str_lower(xstrdup(path_name(path)));
	autoclear(buf) bytes = { 0 };
	struct error err = { 0 };

	if (str_matches(name, WORDS("*.py", "*.py[wcz]")) || file_exists_in(path, "__main__.py"))
		return true;
	if (file_read(AT_FDCWD, path, PYTHON_SCRIPT_MAX, &bytes, &err) < 0)
		return err.code == EFBIG;
	return memmem(buf_str(&bytes), bytes.len, "PK\5\6", 4) &&
	       memmem(buf_str(&bytes), bytes.len, "__main__.py", strlen("__main__.py"));
}

/* uv looks where it is told to, else from the @script that it runs, else from where it works. */
static char *find_project(const struct cmdline *cmdline, const char *base, const char *script)
{
	const char *named = uv_setting(cmdline, "project", "UV_PROJECT");
	autofree char *start = path_absolute(base, named ?: script ?: ".");
	char *found = direct_nearest(start, MANIFEST);

	return found || named ? found : direct_nearest(base, MANIFEST);
}

static bool is_synced_project(const char *dir)
{
	autojson cJSON *manifest = layout_read(dir, MANIFEST, toml_parse);
	const cJSON *settings = json_get(json_get(manifest, "tool"), "uv");

	return !cJSON_IsFalse(json_get(settings, "managed")) &&
	       (!manifest || json_get(manifest, "project") || json_get(settings, "workspace") ||
		json_get(manifest, "dependency-groups"));
}

/* @elsewhere is the project's folder, if the command's own options do not lead there. */
static void add_sync(const struct job *job, const char *elsewhere, struct strv *argv)
{
	const struct cmdline *cmdline = &job->cmdline;

	strv_add_all(argv, WORDS("uv", "sync"));
	if (!cmdline_has(cmdline, "exact"))
		strv_add(argv, "--inexact");
	if (!cmdline_has(cmdline, "quiet verbose"))
		strv_add(argv, "--quiet");
	strv_each(option, &cmdline->options) {
		autofree char *name = xstrndup(option, strcspn(option, "="));

		if (!str_in(name, only_for_run) &&
		    !(elsewhere && str_in(name, WORDS("directory", "project"))))
			strv_addf(argv, "--%s",
				  str_eq(option + strlen(name), "=true") ? name : option);
	}
	if (elsewhere)
		strv_addf(argv, "--project=%s", elsewhere);
}

void uv_direct(const struct job *job, struct direct_plan *plan)
{
	const struct cmdline *cmdline = &job->cmdline;
	autofree char *given =
		path_absolute(job->cwd, uv_setting(cmdline, "directory", "UV_WORKING_DIR") ?: ".");
	autofree char *base = str_eq(given, job->cwd) ? xstrdup(given) : dirs_resolve(given);

	uv_hold_interpreters(job, base, plan);
	if (!str_eq(cmdline->verb, "run") || cmdline_has(cmdline, "help"))
		return;
	const char *program =
		cmdline_has(cmdline, "module") ? NULL : strv_words(&cmdline->operands)[0];
	autofree char *path = program ? path_absolute(base, program) : NULL;
	enum script_needs needs = path ? script_needs(path) : SCRIPT_HAS_NO_BLOCK;

	if (needs == SCRIPT_NEEDS_PACKAGES) {
		plan->contain = "the script names dependencies of its own, which uv would install";
		return;
	}
	bool is_script = path && (cmdline_has(cmdline, "script gui-script") || is_python(path));
	autofree char *dir = find_project(cmdline, base, is_script ? path : NULL);
	autofree char *own = direct_nearest(job->project.cwd, MANIFEST);
	const char *elsewhere = str_eq(dir, own) ? NULL : dir;

	if (!dir || cmdline_has(cmdline, "no-project no-sync"))
		return;
	strv_add(&plan->env, "UV_NO_SYNC=1");
	/* Such a script runs apart from the project. */
	if (is_script && needs == SCRIPT_NEEDS_NOTHING)
		return;
	if (!str_in(getenv("UV_NO_SYNC"), WORDS("1", "true")) && is_synced_project(dir) &&
	    (elsewhere ? !project_is_common_ground(dir) : path_within(dir, job->project.root)))
		add_sync(job, elsewhere, &plan->before);
}
