/* A run's gateway as the supervisor holds it. Private to launcher/egress. */
#pragma once

#include "launcher/egress/scope.h"
#include "lib/gateway_api/gateway_link.h"

struct egress {
	struct run *run;
	struct notices *notices;
	struct gateway_link link;
	/* Borrows the plan's, and owns the lists that are filled in later. */
	struct gateway_spec spec;
	bool started;
	bool ended; /* The gateway has said its last, or is lost. */
	bool finishing; /* The sandbox is gone. */
	struct notices urgent; /* Said at once, should the command linger. */
	pid_t learner;
	int learned;
	struct egress_scope **scopes; /* By number. A closed one stays, for its name. */
	size_t scope_count;
	struct strv told; /* "WHO EVENT HOST", since a package may have several scripts. */
};

/* connection.c. The first starts the gateway, unless it has been; the second ends it. */
void connection_start(struct egress *egress);
void connection_finish(struct egress *egress);

/* learning.c. The first takes a MESSAGE_LEARN. */
void learning_start(struct egress *egress, const struct message *message);
void learning_end(struct egress *egress);

/* scope.c. These take a MESSAGE_NOTICE and a MESSAGE_OPEN, whose scope exists. */
void egress_scope_notice(struct egress *egress, const struct message *message);
void egress_scope_listen(struct egress *egress, const struct message *message);
void egress_scopes_free(struct egress *egress);
