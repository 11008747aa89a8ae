#include "launcher/guard/git_hooks.h"

#include "launcher/guard/protect.h"
#include "lib/base/env.h"
#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "lib/base/tree.h"
#include "lib/project/repository.h"
#include "shims/hook_installers.h"
#include "shims/intent.h"

/* With a grant of .git it does its work by itself. */
static const struct hook_installer *find_installer(const struct job *job, const char **event)
{
	const struct hook_installer *installer = hook_installer_find(job, event);
	autofree char *git = installer ? path_join(job->project.repository, ".git") : NULL;

	return git && !protect_is_granted(&job->policy.allow_write, job->project.root, git)
		       ? installer
		       : NULL;
}

void git_hooks_plan(struct plan *plan)
{
	const char *event;
	const struct hook_installer *installer = find_installer(&plan->job, &event);

	if (installer)
		env_put(&plan->sandbox.env, installer->off);
}

static bool has_hooks(const char *top, const struct hook_installer *installer)
{
	autoclear(repository) repository = { 0 };

	repository_read(&repository, top);
	autoclosedir DIR *stream = repository.hooks ? opendir(repository.hooks) : NULL;

	if (installer->moves_folder && (!path_within(repository.hooks, top) ||
					path_within(repository.hooks, repository.store)))
		return false;
	for (struct dirent *entry; stream && (entry = tree_next(stream));)
		if (!str_ends(entry->d_name, ".sample"))
			return true;
	return false;
}

void git_hooks_report(struct job *job, const struct baseline *before)
{
	const char *event;
	const struct hook_installer *installer = find_installer(job, &event);

	if (!installer || hook_installers_are_off() || job->policy.enforce_ignore_scripts ||
	    intent_skips_scripts(&job->cmdline) || has_hooks(job->project.repository, installer))
		return;
	autofree char *fix =
		event ? xasprintf("%s%s run %s", job->policy.strict ? "nvx --standard " : "",
				  job->cmdline.manager->name, event)
		      : xstrdup(installer->own_step);
	bool is_planted = event && hook_installers_scripts_changed(before);

	notice_add(&job->notices, NOTICE_WARNING, "hooks_missing", installer->name,
		   is_planted ? NULL : fix,
		   "the git hooks are not set up, since %s cannot write .git while contained; %s",
		   installer->name,
		   is_planted ? "read the scripts that this run wrote before you run any"
			      : "this, in the project's top folder, finishes it");
}
