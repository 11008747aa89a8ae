/* A package's command named `node` or `sh` would run in the place of another package's script. */
#include <sys/stat.h>

#include "launcher/guard/guard.h"
#include "launcher/guard/shadowing.h"
#include "launcher/scripts/script.h"
#include "lib/base/env.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "lib/base/tree.h"
#include "lib/supervisor/share.h"

static bool has_changed(struct scripts *all, const char *path, int dir)
{
	struct stat st;

	if (fstat(dir, &st) < 0)
		return false;
	autofree char *state =
		xasprintf("%s %jd.%ld", path, (intmax_t)st.st_ctime, st.st_ctim.tv_nsec);

	return strv_add_new(&all->checked, state);
}

static bool hides_a_program(const struct script *script, const struct bin_layout *layout, int dir)
{
	struct job *job = script->all->run->job;
	autoclear(strv) names = { 0 };

	if (tree_list(dir, ".", &names, NULL) < 0)
		return true;
	strv_each(name, &names) {
		autofree char *program = shadowing_hidden(name, job->project.root, layout);

		if (program && !strv_has(&job->cmdline.packages, name)) {
			notice_add(&job->notices, NOTICE_IF_FAILED, "script_path_reordered", name,
				   NULL,
				   "a package's command would take the place of %s, so install "
				   "scripts got the system's programs first",
				   program);
			return true;
		}
	}
	return false;
}

/*
 * In a project, the command is taken out now, as it would be after the run. Elsewhere it may be
 * what the user asked for, so only its folder goes last.
 */
static bool goes_last(struct script *script, const char *given)
{
	struct run *run = script->all->run;
	autofree char *folder = bin_layout_of(given) ? share_resolve(run->sandbox, given) : NULL;
	const struct bin_layout *layout = folder ? bin_layout_of(folder) : NULL;
	const struct baseline *before = layout ? guard_baseline(run, folder) : NULL;
	autoclose int dir = layout ? share_open(run->sandbox, folder, O_PATH, NULL) : -1;

	if (dir < 0)
		return false;
	if (!before || script_is_in_cache(run, folder))
		return script->package.folder && hides_a_program(script, layout, dir);
	if (has_changed(script->all, folder, dir))
		shadowing_check_folder(before, run->job, layout, folder);
	return false;
}

void script_check_commands(struct script *script)
{
	autoclear(strv) given = { 0 };
	autoclear(strv) first = { 0 };
	autoclear(strv) last = { 0 };

	strv_split(&given, env_get(&script->request.env, "PATH"), ":");
	strv_each(folder, &given)
		strv_add(*folder == '/' && goes_last(script, folder) ? &last : &first, folder);
	strv_add_all(&first, strv_words(&last));

	autofree char *path = strv_join(&first, ":");

	if (last.len)
		env_set(&script->request.env, "PATH", path);
}
