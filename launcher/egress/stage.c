/* The way out: what the plan needs for a gateway, and that gateway's life in a run. */
#include "launcher/egress/ca_file.h"
#include "launcher/egress/egress_private.h"
#include "launcher/egress/proxy.h"
#include "lib/base/dirs.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/sandbox/listeners.h"
#include "lib/store/sweep.h"

static int plan_egress(struct plan *plan, struct error *err)
{
	struct gateway_spec *spec = &plan->gateway;

	spec->download_dir = path_join(dirs_cache(), sweep_folders[SWEEP_DOWNLOADS]);
	spec->download_max_mb = plan->job.policy.cache_max_mb;
	proxy_plan(&plan->sandbox, &plan->job);
	proxy_plan_bypass(&plan->sandbox, spec);
	if (plan->for_scan)
		return 0;
	if (!plan->dry_run && ca_file_open(&plan->ca, err) < 0)
		return -1;
	proxy_trust(&plan->sandbox, buf_str(&plan->ca.certificate), spec, &plan->job.notices);
	return 0;
}

static int prepare_egress(struct run *run, void **state, struct error *err)
{
	struct egress *egress = *state = run->egress = xcalloc(1, sizeof(*egress));
	const struct strv *own_hosts = &run->job->policy.own_grants.allow_hosts;

	(void)err;
	*egress = (struct egress){ run, &run->job->notices, .spec = run->plan->gateway,
				   .learned = -1 };
	egress->spec.checks.osv_trouble = run->plan->checks->osv_trouble;
	egress->spec.checks.osv_rests = run->plan->checks->osv_rests;
	/* The hosts for the project's own code are not for a dependency's script. */
	egress->spec.allow_hosts = (struct strv){ 0 };
	strv_add_but(&egress->spec.allow_hosts, &run->plan->gateway.allow_hosts, own_hosts);
	run->options.context = egress_scope_open(run, NULL, own_hosts);
	run->options.hand_over = egress_scope_hand_over;
	return 0;
}

static void note_local_servers(struct gateway_spec *spec)
{
	autoclear(listeners) all = { 0 };

	listeners_list(-1, &all);
	strv_add(&spec->local_servers, "none");
	array_each(listener, all.items, all.len)
		strv_addf(&spec->local_servers, "%ju", (uintmax_t)listener->inode);
}

static int start_egress(struct run *run, void **state, struct error *err)
{
	struct egress *egress = *state;

	(void)err;
	egress_scope_attach(egress->scopes[SCOPE_MANAGER], run->sandbox);
	if (!sandbox_can(run->sandbox, SANDBOX_OWN_NETWORK))
		note_local_servers(&egress->spec);
	if (run->plan->gateway.start_early)
		connection_start(egress);
	return 0;
}

static void finish_egress(struct run *run, void *state)
{
	autofree struct egress *egress = state;

	connection_finish(egress);
	egress_scopes_free(egress);
	run->egress = NULL;
	strv_clear(&egress->spec.allow_hosts);
	strv_clear(&egress->spec.defaults);
	strv_clear(&egress->spec.built_in);
	strv_clear(&egress->spec.login_reuse);
	strv_clear(&egress->spec.local_servers);
	notices_clear(&egress->urgent);
}

const struct stage egress_stage = { plan_egress, prepare_egress, start_egress, finish_egress };
