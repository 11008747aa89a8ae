#include "launcher/guard/git_hooks.h"

#include "launcher/guard/protect.h"
#include "lib/base/env.h"
#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "lib/base/tree.h"
#include "lib/project/repository.h"

static const struct installer {
	const char *pattern; /* Of the script that calls it. */
	const char *name;
	const char *off; /* The variable with which it leaves .git alone, and succeeds. */
	const char *own_step; /* What its own install script would do, if it has one. */
} installers[] = {
	{ "*husky*", "husky", "HUSKY=0", NULL },
	{ "*simple-git-hooks*", "simple-git-hooks", "SKIP_INSTALL_SIMPLE_GIT_HOOKS=1", NULL },
	{ "*lefthook*install*", "lefthook", "LEFTHOOK=0", "node_modules/.bin/lefthook install" },
	{ "*git config*core.hooks[Pp]ath*", "git config", "GIT_CONFIG=/tmp/git-config", NULL },
};

static const char *const events[] = { "prepare", "postinstall", "preinstall", "install" };

static const struct installer *find_installer(const struct job *job, const char **event)
{
	const struct project *project = &job->project;

	if ((job->cmdline.class != CLASS_INSTALL && !str_eq(job->cmdline.tool, "husky")) ||
	    !project->repository || job->cmdline.manager->ecosystem != ECOSYSTEM_NPM)
		return NULL;
	autofree char *git = path_join(project->repository, ".git");
	autojson cJSON *manifest = layout_read(project->root, "package.json", jsonc_parse);

	if (protect_is_granted(&job->policy.allow_write, project->root, git))
		return NULL;
	array_each(name, events, ARRAY_LEN(events)) {
		*event = *name;
		array_each(installer, installers, ARRAY_LEN(installers))
			if (str_matches(json_string(json_get(manifest, "scripts"), *name),
					WORDS(installer->pattern)))
				return installer;
	}
	*event = NULL;
	array_each(installer, installers, ARRAY_LEN(installers))
		if (installer->own_step &&
		    json_get(json_get(manifest, "devDependencies"), installer->name))
			return installer;
	return NULL;
}

void git_hooks_plan(struct plan *plan)
{
	const char *event;
	const struct installer *installer = find_installer(&plan->job, &event);

	if (installer)
		env_put(&plan->sandbox.env, installer->off);
}

static bool has_hooks(const char *top, const struct installer *installer)
{
	autoclear(repository) repository = { 0 };

	repository_read(&repository, top);
	autoclosedir DIR *stream = repository.hooks ? opendir(repository.hooks) : NULL;

	/* These two move the folder; the others write into it. */
	if (str_in(installer->name, WORDS("husky", "git config")) &&
	    (!path_within(repository.hooks, top) ||
	     path_within(repository.hooks, repository.store)))
		return false;
	for (struct dirent *entry; stream && (entry = tree_next(stream));)
		if (!str_ends(entry->d_name, ".sample"))
			return true;
	return false;
}

static bool has_new_scripts(const struct baseline *before)
{
	const struct baseline_file *kept = baseline_find(before, "package.json");
	autojson cJSON *was =
		kept ? jsonc_parse(buf_str(&kept->bytes), kept->bytes.len, NULL) : NULL;
	autojson cJSON *is = layout_read(before->root, "package.json", jsonc_parse);

	return !cJSON_Compare(json_get(was, "scripts"), json_get(is, "scripts"), true);
}

void git_hooks_report(struct job *job, const struct baseline *before)
{
	const char *event;
	const struct installer *installer = find_installer(job, &event);

	if (!installer || str_eq(getenv("HUSKY"), "0") || job->policy.enforce_ignore_scripts ||
	    cmdline_has(&job->cmdline, "ignore-scripts") ||
	    has_hooks(job->project.repository, installer))
		return;
	autofree char *fix =
		event ? xasprintf("%s%s run %s", job->policy.strict ? "nvx --standard " : "",
				  job->cmdline.manager->name, event)
		      : xstrdup(installer->own_step);
	bool is_planted = event && has_new_scripts(before);

	notice_add(&job->notices, NOTICE_WARNING, "hooks_missing", installer->name,
		   is_planted ? NULL : fix,
		   "the git hooks are not set up, since %s cannot write .git while contained; %s",
		   installer->name,
		   is_planted ? "read the scripts that this run wrote before you run any"
			      : "this, in the project's top folder, finishes it");
}
