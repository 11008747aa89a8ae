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
#include "lib/base/str.h"
#include "lib/gateway_api/messages.h"
#include "lib/sandbox/listeners.h"
#include "lib/store/sweep.h"

#define LAST_WORDS_MS 5000

struct egress {
	struct run *run;
	struct notices *notices;
	struct gateway_link link;
	struct ca_file ca;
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

	(void)err;
	spec->download_dir = path_join(dirs_cache(), sweep_folders[SWEEP_DOWNLOADS]);
	spec->download_max_mb = plan->job.policy.cache_max_mb;
	proxy_plan(&plan->sandbox, &plan->job);
	proxy_plan_bypass(&plan->sandbox, spec);
	return 0;
}

static void take_notice(struct egress *egress, cJSON *message)
{
	const char *subject = json_string(message, "subject");

	if (subject && str_eq(json_string(message, "fix"), "host")) {
		autofree char *fix = job_grant(egress->run->job, "host", subject);

		cJSON_ReplaceItemInObjectCaseSensitive(message, "fix", cJSON_CreateString(fix));
	}
	message_notice(message, egress->notices);
	if (cJSON_IsTrue(json_get(message, "urgent")))
		message_notice(message, &egress->urgent);
}

static void take_refusal(struct egress *egress, cJSON *message)
{
	(void)message;
	if (!egress->run->refused && !egress->finishing)
		sandbox_terminate(egress->run->sandbox);
	egress->run->refused = true;
}

static void take_end(struct egress *egress, cJSON *message)
{
	(void)message;
	egress->ended = true;
}

static void announce(struct egress *egress, cJSON *message)
{
	(void)message;
	report_notices(&egress->urgent, true);
	notices_clear(&egress->urgent);
}

static void say_slow(struct egress *egress, cJSON *message)
{
	(void)message;
	ask_say_slow(&egress->run->plan->gateway.checks);
}

/* The name server is about to answer with an address, where the gateway must listen by then. */
static void open_socket(struct egress *egress, cJSON *message)
{
	const char *text = json_string(message, "host");
	struct host host;

	if (!text || host_parse(&host, text, strlen(text), 0, NULL) < 0)
		return;
	const struct sockaddr_in gateway_socket = {
		.sin_family = AF_INET,
		.sin_port = htons(host.port),
		.sin_addr.s_addr =
			htonl(RESOLVER_BASE + (uint16_t)json_number(message, "number", 0)),
	};
	autoclose int fd = sandbox_socket(egress->run->sandbox, AF_INET, SOCK_STREAM);

	if (fd >= 0 &&
	    (bind(fd, (const struct sockaddr *)&gateway_socket, sizeof(gateway_socket)) < 0 ||
	     listen(fd, SOMAXCONN) < 0))
		cleanup_fd(&fd);
	cJSON *answer = cJSON_CreateObject();

	cJSON_AddStringToObject(answer, "host", text);
	gateway_link_send(&egress->link, "opened", answer, fd);
}

static void end_learning(struct egress *egress)
{
	if (egress->learner > 0) {
		kill(egress->learner, SIGKILL);
		TEMP_FAILURE_RETRY(waitpid(egress->learner, NULL, 0));
	}
	egress->learner = 0;
	cleanup_fd(&egress->learned);
}

static void tell_defaults(struct egress *egress, const char *trouble)
{
	struct plan *plan = egress->run->plan;
	cJSON *answer = cJSON_CreateObject();
	struct error err;

	if (!trouble && default_registry_recall(plan, &err) < 0)
		trouble = err.text;
	if (trouble)
		notice_add(egress->notices, NOTICE_IF_FAILED, "default_unknown", NULL, NULL,
			   "cannot learn the registries that %s may use: %s",
			   plan->job.argv.items[0], trouble);
	json_add_strings(answer, "defaults", &plan->gateway.defaults);
	json_add_strings(answer, "built_in", &plan->gateway.built_in);
	json_add_strings(answer, "login_loan", &plan->gateway.login_loan);
	gateway_link_send(&egress->link, "learned", answer, -1);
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

static void learn(struct egress *egress, cJSON *message)
{
	const char *host = json_string(message, "host") ?: "";
	struct defaults_query query = { .depth = (enum learn_depth)json_number(message, "depth",
									       0) };
	struct error err;

	end_learning(egress);
	if (host_parse(&query.host, host, strlen(host), 0, &err) == 0)
		egress->learned = default_registry_search(egress->run->plan, &query, egress->ca.fd,
							  egress->ca.certificate.data,
							  &egress->learner, &err);
	if (egress->learned < 0)
		tell_defaults(egress, err.text);
	else
		sandbox_watch(egress->run->sandbox, egress->learned, on_learned, egress);
}

static const struct handler {
	const char *type;
	void (*take)(struct egress *egress, cJSON *message);
	bool needs_sandbox;
} handlers[] = {
	{ "notice", take_notice, false }, { "refused", take_refusal, false },
	{ "end", take_end, false },	  { "overdue", announce, true },
	{ "open", open_socket, true },	  { "learn", learn, true },
	{ "osv_slow", say_slow, true },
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
	autoclose int fd = -1;
	autojson cJSON *message = message_receive(egress->link.socket, &fd);

	if (!message) {
		int status = gateway_link_close(&egress->link);

		lose(egress, WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it failed");
	}
	array_each(handler, handlers, ARRAY_LEN(handlers))
		if (str_eq(handler->type, json_string(message, "type")) &&
		    !(handler->needs_sandbox && egress->finishing))
			handler->take(egress, message);
	return !egress->ended;
}

static void start_gateway(struct egress *egress)
{
	struct plan *plan = egress->run->plan;
	struct error err;

	if (egress->started)
		return;
	egress->started = true;
	if (default_registry_recall(plan, &err) < 0 ||
	    gateway_link_start(&egress->link, &plan->gateway, egress->ca.fd, &err) < 0)
		lose(egress, err.text);
	else
		sandbox_watch(egress->run->sandbox, egress->link.socket, on_message, egress);
}

static void on_traffic(void *context, const struct sockaddr_in *gateway_socket, int fd)
{
	struct egress *egress = context;
	autofree char *host = proxy_socket_host(&egress->run->plan->gateway, gateway_socket);
	cJSON *message = cJSON_CreateObject();

	start_gateway(egress);
	cJSON_AddStringToObject(message, "host", host);
	gateway_link_send(&egress->link, "door", message, fd);
	close(fd);
}

static int prepare_egress(struct run *run, void **state, struct error *err)
{
	struct egress *egress = *state = xcalloc(1, sizeof(*egress));

	*egress = (struct egress){ run, &run->job->notices, .learned = -1 };
	if (ca_file_open(&egress->ca, err) < 0)
		return -1;
	proxy_trust(&run->plan->sandbox, egress->ca.certificate.data, &run->plan->gateway,
		    egress->notices);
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
	(void)err;
	if (!sandbox_can(run->sandbox, SANDBOX_OWN_NETWORK))
		note_local_servers(&run->plan->gateway);
	if (run->plan->gateway.start_early)
		start_gateway(*state);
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
	ca_file_clear(&egress->ca);
	notices_clear(&egress->urgent);
}

const struct stage egress_stage = { plan_egress, prepare_egress, start_egress, finish_egress };
