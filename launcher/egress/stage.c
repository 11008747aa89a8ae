/* The way out: a gateway for this run, started when it is first wanted, and what it reports. */
#include <arpa/inet.h>
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>

#include "launcher/checks/osv_query.h"
#include "launcher/egress/ca_file.h"
#include "launcher/egress/default_registry.h"
#include "launcher/egress/proxy.h"
#include "launcher/report.h"
#include "launcher/stage.h"
#include "lib/base/dirs.h"
#include "lib/base/file.h"
#include "lib/base/host.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/process.h"
#include "lib/base/str.h"
#include "lib/gateway_api/gateway_link.h"
#include "lib/sandbox/listeners.h"
#include "lib/store/sweep.h"

#define LAST_WORDS_MS 5000

struct egress {
	struct run *run;
	struct notices *notices;
	struct gateway_link link;
	struct gateway_spec
		spec; /* Borrows the plan's, and owns the lists that are filled in later. */
	bool started;
	bool ended; /* The gateway has said its last, or is lost. */
	bool finishing; /* The sandbox is gone. */
	struct notices urgent; /* Said at once, should the command linger. */
	pid_t learner;
	int learned;
};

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

static void take_notice(struct egress *egress, const struct message *message)
{
	notice_add(egress->notices, message->level, message->event, message->subject, message->fix,
		   "%s", message->text);
	if (message->urgent)
		notice_add(&egress->urgent, message->level, message->event, message->subject,
			   message->fix, "%s", message->text);
}

static void take_summary(struct egress *egress, const struct message *message)
{
	summary_note(&egress->run->plan->checks->summary, message->kind, message->text,
		     message->cause);
}

static void take_refusal(struct egress *egress, const struct message *message)
{
	(void)message;
	if (!egress->run->refused && !egress->finishing)
		sandbox_terminate(egress->run->sandbox);
	egress->run->refused = true;
}

static void take_end(struct egress *egress, const struct message *message)
{
	(void)message;
	egress->ended = true;
}

static void announce(struct egress *egress, const struct message *message)
{
	(void)message;
	report_notices(&egress->urgent, true);
	notices_clear(&egress->urgent);
}

static void say_slow(struct egress *egress, const struct message *message)
{
	(void)message;
	osv_query_say_slow(&egress->run->plan->gateway.checks);
}

/* The name server is about to answer with an address, where the gateway must listen by then. */
static void open_socket(struct egress *egress, const struct message *message)
{
	struct host host;

	if (host_parse(&host, message->host, strlen(message->host), 0, NULL) < 0)
		return;
	const struct sockaddr_in address = {
		.sin_family = AF_INET,
		.sin_port = htons(host.port),
		.sin_addr.s_addr = htonl(RESOLVER_BASE + message->number),
	};
	autoclose int fd = sandbox_socket(egress->run->sandbox, AF_INET, SOCK_STREAM);

	if (fd >= 0 && (bind(fd, (const struct sockaddr *)&address, sizeof(address)) < 0 ||
			listen(fd, SOMAXCONN) < 0))
		cleanup_fd(&fd);
	gateway_link_send(&egress->link, &(struct message){ MESSAGE_OPENED, .host = message->host },
			  fd);
}

static void end_learning(struct egress *egress)
{
	if (egress->learner > 0) {
		kill(egress->learner, SIGKILL);
		process_wait(egress->learner);
	}
	egress->learner = 0;
	cleanup_fd(&egress->learned);
}

static void tell_defaults(struct egress *egress, const char *trouble)
{
	const struct plan *plan = egress->run->plan;
	struct gateway_spec *spec = &egress->spec;
	struct error err;

	if (!trouble && default_registry_recall(plan, spec, &err) < 0)
		trouble = err.text;
	if (trouble)
		notice_add(egress->notices, NOTICE_IF_FAILED, "default_unknown", NULL, NULL,
			   "cannot learn the registries that %s may use: %s",
			   plan->job.argv.items[0], trouble);
	gateway_link_send(&egress->link,
			  &(struct message){ MESSAGE_LEARNED, .defaults = spec->defaults,
					     .built_in = spec->built_in,
					     .login_reuse = spec->login_reuse },
			  -1);
}

static bool on_learned(void *context)
{
	struct egress *egress = context;
	autoclear(buf) trouble = { 0 };
	struct error err;
	int result = file_read_fd(egress->learned, "its answer", sizeof(err.text), &trouble, &err);

	end_learning(egress);
	tell_defaults(egress, result < 0 ? err.text : trouble.len ? trouble.data : NULL);
	return false;
}

static void learn(struct egress *egress, const struct message *message)
{
	struct defaults_query query = { .depth = message->depth };
	struct error err;

	end_learning(egress);
	if (host_parse(&query.host, message->host, strlen(message->host), 0, &err) == 0)
		egress->learned = default_registry_search(egress->run->plan, &egress->spec, &query,
							  &egress->learner, &err);
	if (egress->learned < 0)
		tell_defaults(egress, err.text);
	else
		sandbox_watch(egress->run->sandbox, egress->learned, on_learned, egress);
}

static const struct handler {
	void (*take)(struct egress *egress, const struct message *message);
	bool needs_sandbox;
} handlers[MESSAGE_COUNT] = {
	[MESSAGE_NOTICE] = { take_notice, false },   [MESSAGE_SUMMARY] = { take_summary, false },
	[MESSAGE_REFUSED] = { take_refusal, false }, [MESSAGE_END] = { take_end, false },
	[MESSAGE_OVERDUE] = { announce, true },	     [MESSAGE_OPEN] = { open_socket, true },
	[MESSAGE_LEARN] = { learn, true },	     [MESSAGE_OSV_SLOW] = { say_slow, true },
};

static void lose(struct egress *egress, const char *cause)
{
	notice_add(egress->notices, NOTICE_ALWAYS, "gateway_died", NULL, NULL,
		   "the gateway was lost (%s), so the command had no network from then on", cause);
	egress->ended = true;
}

static bool on_message(void *context)
{
	struct egress *egress = context;
	autoclear(message) message = { 0 };

	if (!message_receive(&message, TO_SUPERVISOR, egress->link.socket, NULL)) {
		int status = gateway_link_close(&egress->link);

		lose(egress, WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it failed");
		return false;
	}
	const struct handler *handler = &handlers[message.type];

	if (handler->take && !(handler->needs_sandbox && egress->finishing))
		handler->take(egress, &message);
	return !egress->ended;
}

static void start_gateway(struct egress *egress)
{
	const struct plan *plan = egress->run->plan;
	struct error err;

	if (egress->started)
		return;
	egress->started = true;
	if (default_registry_recall(plan, &egress->spec, &err) < 0 ||
	    gateway_link_start(&egress->link, &egress->spec, plan->ca.fd, &err) < 0)
		lose(egress, err.text);
	else
		sandbox_watch(egress->run->sandbox, egress->link.socket, on_message, egress);
}

static void on_traffic(void *context, const struct sockaddr_in *address, int fd)
{
	struct egress *egress = context;
	autofree char *host = proxy_socket_host(&egress->run->plan->gateway, address);

	start_gateway(egress);
	gateway_link_send(&egress->link, &(struct message){ MESSAGE_SOCKET, .host = host }, fd);
	close(fd);
}

static int prepare_egress(struct run *run, void **state, struct error *err)
{
	struct egress *egress = *state = xcalloc(1, sizeof(*egress));

	(void)err;
	*egress = (struct egress){ run, &run->job->notices, .spec = run->plan->gateway,
				   .learned = -1 };
	egress->spec.checks.osv_trouble = run->plan->checks->osv_trouble;
	egress->spec.checks.osv_rests = run->plan->checks->osv_rests;
	run->options.hand_over = on_traffic;
	run->options.context = egress;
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
	if (!sandbox_can(run->sandbox, SANDBOX_OWN_NETWORK))
		note_local_servers(&egress->spec);
	if (run->plan->gateway.start_early)
		start_gateway(egress);
	return 0;
}

static void finish_egress(struct run *run, void *state)
{
	autofree struct egress *egress = state;
	struct pollfd socket = { .fd = egress->link.socket, .events = POLLIN };

	(void)run;
	egress->finishing = true;
	end_learning(egress);
	gateway_link_hang_up(&egress->link);
	while (egress->started && !egress->ended) {
		if (TEMP_FAILURE_RETRY(poll(&socket, 1, LAST_WORDS_MS)) > 0)
			on_message(egress);
		else
			lose(egress, "it stopped answering");
	}
	gateway_link_close(&egress->link);
	strv_clear(&egress->spec.defaults);
	strv_clear(&egress->spec.built_in);
	strv_clear(&egress->spec.login_reuse);
	strv_clear(&egress->spec.local_servers);
	notices_clear(&egress->urgent);
}

const struct stage egress_stage = { plan_egress, prepare_egress, start_egress, finish_egress };
