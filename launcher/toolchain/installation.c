#include "launcher/toolchain/installation.h"

#include "launcher/grants/writable_areas.h"
#include "launcher/toolchain/wrapper_script.h"
#include "lib/base/dirs.h"
#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"

#define WRAPPERS_MAX 3

/* Every row whose marker stands in a program's prefix applies. "etc" may hold a token. */
static const struct prefix_layout runtime_prefixes[] = {
	{ "include/node", true, "include/node" },
	{ "include/node", false, "bin lib" },
	{ "conda-meta", false, "bin lib lib64 include share ssl/openssl.cnf" },
	{ "pyvenv.cfg", false, "bin lib lib64 pyvenv.cfg" },
	{ "bin/python3", false, "bin lib include" },
	{ "../../../Cellar", false, "../../../Cellar ../../../opt ../../../lib" }, /* Homebrew. */
	{ 0 },
};

static void expose(struct plan *plan, const char *path)
{
	autofree char *real = dirs_resolve(path);

	if (str_eq(path, real) && sandbox_plan_shows(&plan->sandbox, real))
		return;
	autofree char *planted = writable_areas_planted_link(&plan->job, path);

	if (!planted && !path_within(dirs_home(), real) &&
	    !path_within(real, plan->job.project.root))
		sandbox_plan_expose(&plan->sandbox, MOUNT_READ, path, ROLE_TOOLCHAIN);
}

static bool is_shared(const char *prefix)
{
	return path_within(dirs_home(), prefix) ||
	       str_eq(path_below(prefix, dirs_home()), ".local");
}

static void expose_parts(struct plan *plan, const char *prefix, const struct prefix_layout *layout)
{
	for (; layout && layout->marker; layout++) {
		autoclear(strv) parts = { 0 };

		if ((layout->shared_too || !is_shared(prefix)) &&
		    file_exists_in(prefix, layout->marker))
			strv_split(&parts, layout->parts, " ");
		strv_each(part, &parts) {
			autofree char *path = path_absolute(prefix, part);

			expose(plan, path);
		}
	}
}

static void expose_prefix(struct plan *plan, const char *real)
{
	autofree char *prefix = path_parent(real);

	if (!str_eq(path_name(prefix), "bin") || !path_up(prefix))
		return;
	expose_parts(plan, prefix, runtime_prefixes);
	for (const struct manager *const *each = managers; *each; each++)
		expose_parts(plan, prefix, (*each)->prefixes);
}

static bool is_code(const char *path)
{
	return *path == '/' && !file_is_dir(path) &&
	       (file_is_program(path) || str_matches(path, WORDS("*.js", "*.cjs", "*.mjs")));
}

static void expose_program(struct plan *plan, const char *program, int wrappers)
{
	autofree char *real = dirs_resolve(program);
	const char *packages = strstr(real, "/node_modules/");
	autoclear(strv) words = { 0 };

	if (path_within(real, plan->job.project.root) || path_within(real, dirs_cache())) {
		expose(plan, program);
		return;
	}
	if (packages) {
		/* A package's dependencies may stand beside it. */
		autofree char *folder =
			xstrndup(real, (size_t)(packages - real) + strlen("/node_modules"));

		expose(plan, folder);
	} else if (!sandbox_plan_shows(&plan->sandbox, real)) {
		expose_prefix(plan, real);
	}
	expose(plan, program);

	if (!packages && wrappers < WRAPPERS_MAX && !writable_areas_is_writable(&plan->job, real))
		wrapper_script_words(real, &words);
	strv_each(word, &words)
		if (is_code(word))
			expose_program(plan, word, wrappers + 1);
}

void installation_expose(struct plan *plan, const char *program)
{
	expose_program(plan, program, 0);
}
