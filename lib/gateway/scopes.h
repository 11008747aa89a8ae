/* One sandbox as the gateway knows it: the manager's, or that of one script. */
#pragma once

#include <sys/queue.h>

#include "lib/gateway/gateway.h"

/* A member of what ends with its scope: a connection, a listener or a name server. */
struct scope_member {
	LIST_ENTRY(scope_member) link;
	void (*end)(void *owner); /* Calls scope_leave(). */
	void *owner;
};

struct scope {
	struct gateway *gateway;
	unsigned number; /* The supervisor's, which knows whose it is. */
	struct strv hosts; /* Allowed to it alone. */
	struct strv told; /* Its refusals so far. */
	struct resolver *names;

	struct scope *next;
	LIST_HEAD(, scope_member) members;
	struct event *closing;
	unsigned turns;
};

/* The scope with @number, which is made when it is first named. */
struct scope *scope_get(struct gateway *gateway, unsigned number);

void scope_join(struct scope *scope, struct scope_member *member, void (*end)(void *owner),
		void *owner);
void scope_leave(struct scope_member *member);

/* Its sandbox is gone. Read what that sent last, and end its members; the manager's ends all. */
void scope_close(struct scope *scope);
