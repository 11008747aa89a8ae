#include "launcher/toolchain/installation.h"

#include "launcher/grants/writable_areas.h"
#include "launcher/toolchain/wrapper_script.h"
#include "lib/base/dirs.h"
#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "shims/package_files.h"
#include "shims/runtimes.h"

#define WRAPPERS_MAX 3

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
	autofree char *packages = package_files_folder_of(real);
	autoclear(strv) words = { 0 };

	if (path_within(real, plan->job.project.root) || path_within(real, dirs_cache())) {
		expose(plan, program);
		return;
	}
	if (packages)
		expose(plan, packages); /* A package's dependencies may stand beside it. */
	else if (!sandbox_plan_shows(&plan->sandbox, real))
		expose_prefix(plan, real);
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
