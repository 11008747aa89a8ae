#include "lib/gateway/scopes.h"

#include "lib/base/mem.h"
#include "lib/gateway/inspect.h"

/* Turns of the loop, in which a last connection is accepted and read, and its refusal told. */
#define CLOSING_TURNS 4

struct scope *scope_get(struct gateway *gateway, unsigned number)
{
	struct scope **at = &gateway->scopes;

	while (*at && (*at)->number != number)
		at = &(*at)->next;
	if (!*at) {
		*at = xcalloc(1, sizeof(**at));
		**at = (struct scope){ .gateway = gateway, .number = number };
	}
	return *at;
}

void scope_join(struct scope *scope, struct scope_member *member, void (*end)(void *owner),
		void *owner)
{
	*member = (struct scope_member){ .end = end, .owner = owner };
	LIST_INSERT_HEAD(&scope->members, member, link);
}

void scope_leave(struct scope_member *member)
{
	LIST_REMOVE(member, link);
}

static void scope_free(struct scope *scope)
{
	struct scope **at = &scope->gateway->scopes;

	for (struct scope_member *member; (member = LIST_FIRST(&scope->members));)
		member->end(member->owner);
	while (*at != scope)
		at = &(*at)->next;
	*at = scope->next;
	event_free(scope->closing);
	strv_clear(&scope->hosts);
	strv_clear(&scope->told);
	free(scope);
}

static void on_turn(int fd, short what, void *context)
{
	struct scope *scope = context;

	(void)fd;
	(void)what;
	if (++scope->turns < CLOSING_TURNS)
		evtimer_add(scope->closing, &(struct timeval){ 0 });
	else if (scope->number == SCOPE_MANAGER)
		inspector_finish(scope->gateway->inspector);
	else
		scope_free(scope);
}

void scope_close(struct scope *scope)
{
	scope->closing = evtimer_new(scope->gateway->base, on_turn, scope);
	evtimer_add(scope->closing, &(struct timeval){ 0 });
}
