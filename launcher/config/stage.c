/* The managers' settings, registries and caches. */
#include "shims/config.h"

#include <errno.h>

#include "launcher/local_tool.h"
#include "launcher/stage.h"
#include "lib/base/env.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "lib/base/text.h"
#include "shims/config/browsers.h"

#define each_step(step, run)                                                                       \
	for (const struct manager *const *each = managers; *each; each++)                          \
		if ((*each)->config->step && config_concerns((run)->job, *each))                   \
	(*each)->config->step(run)

static int plan_config(struct plan *plan, struct error *err)
{
	if (local_tool_check(plan, err) < 0)
		return -1;
	return config_plan(&plan->job, &plan->sandbox, &plan->gateway, err);
}

static bool owns_project(const struct job *job)
{
	return str_eq(job->cache_owner, job->project.root);
}

/* Where it cannot be lent, the cache is a mount of its own, and the tool copies from it. */
static void lend_cache(struct config_run *run)
{
	struct job *job = run->job;
	const struct manager *manager = job->cmdline.manager;
	const char *const *variables = manager ? manager->config->lent_variables : NULL;
	const char *planned = variables ? env_get(&run->sandbox->env, *variables) : NULL;
	const struct mount *mount = planned ? sandbox_plan_find(run->sandbox, planned) : NULL;
	struct error err = { 0 };

	if (!mount || mount->kind != MOUNT_CACHE ||
	    (job->cmdline.class != CLASS_INSTALL && job->cmdline.class != CLASS_REBUILD &&
	     job->cmdline.class != CLASS_INFO))
		return;
	if (cache_move_take(&run->cache_move, run->slot, job->project.root, &err) < 0) {
		autofree char *stale = path_join(job->project.root, CACHE_MOVE_FOLDER);
		autofree char *fix =
			err.code == EEXIST ? text_command(WORDS("rm", "-rf", stale)) : NULL;

		notice_add(&job->notices, fix ? NOTICE_WARNING : NOTICE_VERBOSE, "cache_not_lent",
			   NULL, fix, "%s copies packages instead of linking them: %s",
			   manager->name, err.text);
		return;
	}
	autofree char *path =
		xasprintf("%s/" CACHE_MOVE_CONTENTS "/%s", job->project.root, manager->name);

	for (; *variables; variables++)
		env_set(&run->sandbox->env, *variables, path);
}

static int prepare_config(struct run *run, void **state, struct error *err)
{
	struct config_run *config = xcalloc(1, sizeof(*config));

	(void)err;
	*config = (struct config_run){
		.job = run->job,
		.sandbox = &run->plan->sandbox,
		.slot = run->cache,
		.began = time(NULL),
	};
	*state = config;
	if (owns_project(config->job))
		lend_cache(config);
	if (owns_project(config->job) && !config->cache_move.held)
		cache_move_return(&config->cache_move, config->slot, config->job->project.root);
	browsers_prepare(config);
	each_step(prepare, config);
	return 0;
}

static int start_config(struct run *run, void **state, struct error *err)
{
	struct config_run *config = *state;

	(void)err;
	config->tier = sandbox_tier(run->sandbox);
	array_each(mount, config->sandbox->mounts, config->sandbox->mount_count) {
		const char *name = path_below(mount->target, config->job->project.root);

		if (config->tier == TIER_LANDLOCK && name && mount->role == ROLE_TOKEN)
			notice_add(
				&config->job->notices, NOTICE_ALWAYS, "token_exposed",
				mount->target, NULL,
				"%s holds a secret, which the Landlock tier cannot hide; move it "
				"to your own settings",
				name);
	}
	each_step(start, config);
	return 0;
}

static void finish_config(struct run *run, void *state)
{
	autofree struct config_run *config = state;

	config->failed = run->wait_status != 0;
	if (owns_project(config->job))
		cache_move_return(&config->cache_move, config->slot, config->job->project.root);
	browsers_finish(config);
	each_step(finish, config);
}

const struct stage config_stage = {
	.plan = plan_config,
	.prepare = prepare_config,
	.start = start_config,
	.finish = finish_config,
};
