#include "launcher/egress/probe.h"

#include <fcntl.h>

#include "launcher/egress/proxy.h"
#include "launcher/invariants.h"
#include "lib/base/dirs.h"
#include "lib/base/env.h"
#include "lib/base/mem.h"
#include "lib/base/str.h"
#include "lib/gateway_api/gateway_link.h"
#include "lib/supervisor/sandbox.h"
#include "shims/config.h"

#define PROBE_MS 15000
#define FETCHING_PROBE_MS 120000

struct probe_watch {
	struct sandbox *sandbox;
	struct gateway_link link;
	char *url;
};

static void on_traffic(void *context, const struct sockaddr_in *address, int fd)
{
	struct probe_watch *watch = context;

	(void)address;
	gateway_link_send(&watch->link, &(struct message){ .type = MESSAGE_SOCKET }, fd);
	close(fd);
}

static bool on_message(void *context)
{
	struct probe_watch *watch = context;
	autoclear(message) message = { 0 };

	if (message_receive(&message, TO_SUPERVISOR, watch->link.socket, NULL) &&
	    message.type != MESSAGE_SENTINEL)
		return true;
	watch->url = xstrdup(message.text);
	sandbox_kill(watch->sandbox);
	return false;
}

/* The system and the tool, and nothing that the user or a project has set. */
static void plan_empty(struct sandbox_plan *empty, const struct probe *probe,
		       const struct sandbox_plan *full)
{
	struct job job = probe_job(probe);

	sandbox_plan_system(empty, dirs_home());
	array_each(mount, full->mounts, full->mount_count)
		if (mount->role == ROLE_TOOLCHAIN)
			sandbox_plan_mount(empty, mount->kind, mount->target, mount->source,
					   mount->role);
	empty->tier = full->tier;
	empty->network = NETWORK_PROXY;
	empty->program = xstrdup(probe->program);
	empty->cwd = xstrdup(empty->home);
	strv_add_all(&empty->argv, strv_words(&probe->argv));
	env_set(&empty->env, "PATH", env_get(&full->env, "PATH"));
	env_set(&empty->env, "HOME", empty->home);
	probe_set_env(probe, &full->env, &empty->env);
	config_sentinel_plan(&job, empty);
	proxy_plan(empty, &job);
	proxy_plan_only(empty);
}

/* A copy that owns nothing, with the run's ways out but none of its grants, packages or records. */
static struct gateway_spec fetching_spec(const struct gateway_spec *run)
{
	struct gateway_spec spec = *run;

	spec.network = NETWORK_PROXY;
	spec.allow_hosts = (struct strv){ 0 };
	spec.checks.locked = spec.checks.wanted = spec.checks.record_dir = NULL;
	return spec;
}

int probe_run(const struct probe *probe, const struct plan *plan,
	      const struct gateway_spec *run_spec, char **url, struct error *err)
{
	autoclear(sandbox_plan) empty = { 0 };
	autoclear(strv) sentinels = { 0 };
	autoclose int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
	struct gateway_spec spec =
		probe->fetches ? fetching_spec(run_spec) : (struct gateway_spec){ 0 };
	struct probe_watch watch = { 0 };
	const struct sandbox_options options = {
		.stdio = (int[]){ nothing, nothing, nothing },
		.timeout_ms = probe->fetches ? FETCHING_PROBE_MS : PROBE_MS,
		.hand_over = on_traffic,
		.context = &watch,
	};

	strv_add(&sentinels, probe->sentinel);
	/* What stands in for a manager first asks for that manager. */
	if (!probe->fetches && !probe->name)
		strv_addf(&sentinels, "/%s/", probe->manager->name);
	spec.sentinels = sentinels;
	plan_empty(&empty, probe, &plan->sandbox);
	proxy_trust(&empty, plan->ca.certificate.data, &spec, NULL);
	if (invariants_check(plan, &empty, err) < 0 ||
	    gateway_link_start(&watch.link, &spec, plan->ca.fd, err) < 0)
		return -1;
	if ((watch.sandbox = sandbox_create(&empty, &options, err)))
		sandbox_watch(watch.sandbox, watch.link.socket, on_message, &watch);

	int status = watch.sandbox ? sandbox_run(watch.sandbox, err) : -1;

	if (watch.sandbox)
		sandbox_free(watch.sandbox);
	gateway_link_close(&watch.link);
	*url = watch.url;
	return status < 0 && !*url ? -1 : 0;
}
