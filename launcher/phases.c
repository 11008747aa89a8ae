#include "launcher/stage.h"

#include <sys/wait.h>

#include "launcher/report.h"
#include "launcher/run_audit.h"
#include "lib/base/clock.h"
#include "lib/store/cache.h"
#include "lib/store/sweep.h"

const struct stage *const stages[] = {
	/* In the order in which they plan, prepare and start. */
	&pin_policy_stage,  &check_cache_stage,	  &check_lockfile_stage, &toolchain_stage,
	&environment_stage, &project_stage,	  &grants_stage,	 &config_stage,
	&outputs_stage,	    &absent_grants_stage, &global_stage,	 &self_protect_stage,
	&guard_stage,	    &checks_stage,	  &egress_stage,	 &leftovers_stage,
	&withheld_stage,
};

const size_t stage_count = ARRAY_LEN(stages);

struct progress {
	const struct stage *const *list;
	size_t count;
	void *states[ARRAY_LEN(stages)];
	size_t reached;
};

static int advance(struct run *run, struct progress *progress, struct error *err)
{
	run->cache = cache_open(run->plan->job.cache_owner, err);
	if (run->cache < 0)
		return -1;
	sweep_some(run->plan->job.policy.cache_max_mb);
	while (progress->reached < progress->count) {
		size_t i = progress->reached++;

		if (progress->list[i]->prepare &&
		    progress->list[i]->prepare(run, &progress->states[i], err) < 0)
			return -1;
	}
	run->sandbox = sandbox_create(&run->plan->sandbox, &run->options, err);
	if (!run->sandbox)
		return -1;
	for (size_t i = 0; i < progress->count; i++)
		if (progress->list[i]->start &&
		    progress->list[i]->start(run, &progress->states[i], err) < 0)
			return -1;
	return sandbox_run(run->sandbox, err);
}

static int run_stages(struct plan *plan, const int *stdio, struct progress *progress,
		      struct error *err)
{
	struct run run = {
		.plan = plan,
		.options = { .stdio = stdio,
			     .notices = &plan->job.notices,
			     .announce = report_announce },
		.wait_status = -1,
	};
	int64_t started = clock_ms();

	run.wait_status = advance(&run, progress, err);
	run.duration_ms = clock_ms() - started;
	if (run.wait_status < 0)
		error_default(err, run.refused ? STATUS_REFUSED : STATUS_NO_SANDBOX);
	for (size_t i = progress->reached; i-- > 0;)
		if (progress->list[i]->finish)
			progress->list[i]->finish(&run, progress->states[i]);
	if (run.refused && run.wait_status >= 0)
		run.wait_status = W_EXITCODE(STATUS_REFUSED, 0);

	run_audit_run(plan, run.sandbox ? tier_names[sandbox_tier(run.sandbox)] : NULL,
		      run.wait_status < 0 ? W_EXITCODE(err->status, 0) : run.wait_status,
		      run.duration_ms);
	if (run.sandbox)
		sandbox_free(run.sandbox);
	cleanup_fd(&run.cache);
	return run.wait_status;
}

int stages_run(struct plan *plan, const int *stdio, struct error *err)
{
	return run_stages(plan, stdio, &(struct progress){ .list = stages, .count = stage_count },
			  err);
}

int stages_run_only(struct plan *plan, const struct stage *const *list, size_t count,
		    struct error *err)
{
	return run_stages(plan, NULL, &(struct progress){ .list = list, .count = count }, err);
}
