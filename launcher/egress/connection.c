/* The run's gateway: started when it is first wanted, and heard until it has said its last. */
#include <errno.h>
#include <poll.h>
#include <sys/wait.h>

#include "launcher/checks/osv_query.h"
#include "launcher/egress/default_registry.h"
#include "launcher/egress/egress_private.h"
#include "launcher/report.h"
#include "lib/base/mem.h"
#include "lib/base/str.h"

#define LAST_WORDS_MS 5000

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

static const struct handler {
	void (*take)(struct egress *egress, const struct message *message);
	bool needs_sandbox;
} handlers[MESSAGE_COUNT] = {
	[MESSAGE_NOTICE] = { egress_scope_notice, false },
	[MESSAGE_SUMMARY] = { take_summary, false },
	[MESSAGE_REFUSED] = { take_refusal, false },
	[MESSAGE_END] = { take_end, false },
	[MESSAGE_OVERDUE] = { announce, true },
	[MESSAGE_OPEN] = { egress_scope_listen, true },
	[MESSAGE_LEARN] = { learning_start, true },
	[MESSAGE_OSV_SLOW] = { say_slow, true },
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

	if (!message_receive(&message, TO_SUPERVISOR, egress->link.socket, NULL) ||
	    message.scope >= egress->scope_count) {
		int status = gateway_link_close(&egress->link);

		lose(egress, WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it failed");
		return false;
	}
	const struct handler *handler = &handlers[message.type];

	if (handler->take && !(handler->needs_sandbox && egress->finishing))
		handler->take(egress, &message);
	return !egress->ended;
}

void connection_start(struct egress *egress)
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

void connection_finish(struct egress *egress)
{
	struct pollfd socket = { .fd = egress->link.socket, .events = POLLIN };

	egress->finishing = true;
	learning_end(egress);
	gateway_link_hang_up(&egress->link);
	while (egress->started && !egress->ended) {
		if (TEMP_FAILURE_RETRY(poll(&socket, 1, LAST_WORDS_MS)) > 0)
			on_message(egress);
		else
			lose(egress, "it stopped answering");
	}
	gateway_link_close(&egress->link);
}
