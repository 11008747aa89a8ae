/* `uv run` would sync first: that step is run by itself, contained. */
#include <errno.h>

#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "lib/base/toml.h"
#include "shims/direct.h"
#include "shims/uv/uv.h"

#define SCRIPT_MAX ((size_t)16 << 20)

static const char *const only_for_run[] = {
	"module", "script", "gui-script", "env-file", "no-env-file", "exact", "inexact", NULL,
};

/* Every block counts, but for the empty list that `uv init --script` writes. */
static bool names_dependencies(const char *dir, const char *script)
{
	autofree char *path = path_absolute(dir, script);
	autoclear(buf) text = { 0 };
	struct error err = { 0 };

	if (file_read(AT_FDCWD, path, SCRIPT_MAX, &text, &err) < 0)
		return err.code == EFBIG;
	const char *block =
		memmem(buf_str(&text), text.len, "# /// script", strlen("# /// script"));
	const char *key = block ? strstr(block, "dependencies") : NULL;

	return block && !str_starts(key, "dependencies = []");
}

static bool runs_script_with_dependencies(const struct job *job)
{
	const struct verdict *verdict = &job->verdict;
	const char *program = strv_words(&verdict->operands)[0];
	autofree char *dir = path_absolute(job->cwd, verdict_option(verdict, "directory") ?: ".");

	return program && !verdict_has(verdict, "module") && names_dependencies(dir, program);
}

static bool is_synced_project(const char *dir)
{
	autojson cJSON *manifest = layout_read(dir, "pyproject.toml", toml_parse);
	const cJSON *settings = json_get(json_get(manifest, "tool"), "uv");

	return !cJSON_IsFalse(json_get(settings, "managed")) &&
	       (!manifest || json_get(manifest, "project") || json_get(settings, "workspace") ||
		json_get(manifest, "dependency-groups"));
}

static void add_sync(const struct job *job, struct strv *argv)
{
	const struct verdict *verdict = &job->verdict;

	strv_add_all(argv, WORDS("uv", "sync"));
	if (!verdict_has(verdict, "exact"))
		strv_add(argv, "--inexact");
	if (!verdict_has(verdict, "quiet verbose"))
		strv_add(argv, "--quiet");
	strv_each(option, &verdict->options) {
		autofree char *name = xstrndup(option, strcspn(option, "="));

		if (!str_in(name, only_for_run))
			strv_addf(argv, "--%s",
				  str_eq(option + strlen(name), "=true") ? name : option);
	}
}

void uv_direct(const struct job *job, struct direct_plan *plan)
{
	const struct verdict *verdict = &job->verdict;

	if (!str_eq(verdict->verb, "run") || verdict_has(verdict, "help"))
		return;
	if (runs_script_with_dependencies(job)) {
		plan->contain = "the script names dependencies of its own, which uv would install";
		return;
	}
	autofree char *dir = direct_nearest(job, "pyproject.toml");

	if (!dir || verdict_has(verdict, "no-project no-sync"))
		return;
	strv_add(&plan->env, "UV_NO_SYNC=1");
	if (!str_in(getenv("UV_NO_SYNC"), WORDS("1", "true")) &&
	    path_within(dir, job->project.root) && is_synced_project(dir))
		add_sync(job, &plan->before);
}
