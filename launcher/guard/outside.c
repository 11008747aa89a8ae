#include "launcher/guard/outside.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "lib/base/dirs.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "lib/base/tree.h"

static const char *const inherited_settings[] = {
	".editorconfig",
	".prettierrc",
	".prettierrc.*",
	"prettier.config.*",
	".eslintrc",
	".eslintrc.*",
	"eslint.config.*",
	".stylelintrc*",
	"stylelint.config.*",
	"biome.json",
	"biome.jsonc",
	"dprint.json",
	".dprint.json",
	".oxlintrc.json",
	".browserslistrc",
	"ruff.toml",
	".ruff.toml",
	".clang-format",
	NULL,
};

/* Returns whether it is hidden. */
static bool note_package(struct plan *plan, const char *dir, const char *written)
{
	struct job *job = &plan->job;
	autofree char *given = path_expand(dirs_home(), dir, written);
	autofree char *path = dirs_resolve(given);

	/* The manager itself says best that something is missing. */
	if (access(path, F_OK) < 0 || sandbox_plan_shows(&plan->sandbox, path))
		return false;
	autofree char *shown = path_abbreviate(dirs_home(), path);
	autofree char *fix = job_grant(job, "read", path);

	notice_add(&job->notices, NOTICE_ALWAYS, "local_package_hidden", path, fix,
		   "the local package %s lies outside the project, at %s", written, shown);
	return true;
}

static size_t note_manifest(struct plan *plan, const struct manifest_format *format,
			    const char *dir)
{
	autoclear(strv) paths = { 0 };
	size_t hidden = 0;

	format->local_paths(dir, &paths);
	strv_each(path, &paths)
		hidden += note_package(plan, dir, path);
	return hidden;
}

static size_t note_members(struct plan *plan, const struct manifest_format *format)
{
	const struct survey *survey = plan->surveys;
	autoclear(strv) members = { 0 };
	size_t hidden = note_manifest(plan, format, survey->root);

	format->members(survey->root, &members);
	strv_each(pattern, &members) {
		if (!str_starts(pattern, "../"))
			continue;
		autofree char *folder = xstrndup(pattern, strcspn(pattern, "*{"));

		hidden += note_package(plan, survey->root, folder);
	}
	array_each(mark, survey->marks, survey->count) {
		autofree char *dir = path_join(survey->root, mark->path);

		if (members.len && str_eq(path_name(mark->path), format->name) && path_up(dir) &&
		    layout_covers(&members, path_below(dir, survey->root)))
			hidden += note_manifest(plan, format, dir);
	}
	return hidden;
}

int outside_check_packages(struct plan *plan, struct error *err)
{
	const struct job *job = &plan->job;
	const struct verdict *verdict = &job->verdict;
	size_t hidden = 0;

	if (verdict->class != CLASS_INSTALL && verdict->class != CLASS_GLOBAL)
		return 0;
	const struct manifest_format *format = verdict->manager->layout->manifest;

	const struct strv *specs =
		str_eq(verdict->verb, "link") ? &verdict->operands : &verdict->packages;

	strv_each(spec, specs) {
		autofree char *path = format->spec_path(spec);

		hidden += path && note_package(plan, job->project.cwd, path);
	}
	if (verdict->class == CLASS_INSTALL && plan->survey_count &&
	    str_eq(plan->surveys->root, job->project.root))
		hidden += note_members(plan, format);
	if (hidden)
		return error_exit(err, STATUS_REFUSED,
				  "%s was not run: without a grant to read its local packages, it "
				  "could write a wrong lockfile",
				  job->argv.items[0]);
	return 0;
}

static void show_setting(struct plan *plan, const char *path)
{
	struct job *job = &plan->job;
	struct stat st;

	if (lstat(path, &st) < 0 || sandbox_plan_shows(&plan->sandbox, path))
		return;
	if (S_ISREG(st.st_mode) && st.st_nlink == 1 && access(path, R_OK) == 0) {
		sandbox_plan_mount(&plan->sandbox, MOUNT_READ, path, NULL, "inherited setting");
		return;
	}
	/* An earlier run, in a project around this one, may have chosen where a link leads. */
	autofree char *shown = path_abbreviate(dirs_home(), path);
	autofree char *fix = job_grant(job, "read", path);

	notice_add(&job->notices, NOTICE_WARNING, "setting_hidden", path, fix,
		   "%s is a link, so it was hidden, and a formatter may have given another result",
		   shown);
}

void outside_show_settings(struct plan *plan)
{
	const struct job *job = &plan->job;
	autofree char *dir = xstrdup(job->project.root);

	if (job->verdict.class == CLASS_INSTALL || job->verdict.class == CLASS_REBUILD)
		return;
	while (!str_eq(dir, dirs_home()) && path_up(dir) &&
	       (str_eq(dir, dirs_home()) || !project_is_common_ground(dir))) {
		autoclosedir DIR *stream = tree_open(AT_FDCWD, dir);

		for (struct dirent *entry; stream && (entry = tree_next(stream));) {
			autofree char *path =
				entry->d_type != DT_DIR &&
						str_matches(entry->d_name, inherited_settings)
					? path_join(dir, entry->d_name)
					: NULL;

			if (path)
				show_setting(plan, path);
		}
	}
}
