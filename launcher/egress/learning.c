/* Answering the gateway's question about the tools' registries, without holding up the loop. */
#include <signal.h>

#include "launcher/egress/default_registry.h"
#include "launcher/egress/egress_private.h"
#include "lib/base/file.h"
#include "lib/base/host.h"
#include "lib/base/process.h"
#include "lib/base/str.h"

void learning_end(struct egress *egress)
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

	learning_end(egress);
	tell_defaults(egress, result < 0 ? err.text : trouble.len ? trouble.data : NULL);
	return false;
}

void learning_start(struct egress *egress, const struct message *message)
{
	struct defaults_query query = { .depth = message->depth };
	struct error err;

	learning_end(egress);
	if (host_parse(&query.host, message->host, strlen(message->host), 0, &err) == 0)
		egress->learned = default_registry_search(egress->run->plan, &egress->spec, &query,
							  &egress->learner, &err);
	if (egress->learned < 0)
		tell_defaults(egress, err.text);
	else
		sandbox_watch(egress->run->sandbox, egress->learned, on_learned, egress);
}
