/* Before a host is treated as a stranger: is it a default registry, or one's file host? */
#pragma once

#include "lib/base/host.h"
#include "lib/gateway/scopes.h"

/* Whether there is something to find out about @host before routes_find() is final. */
bool discover_needed(const struct scope *scope, const struct host *host);

/* Calls @done once, never before it returns. The discovery is freed then. */
struct discovery *discover_start(const struct scope *scope, const struct host *host,
				 void (*done)(void *context), void *context);

/* "done" will not be called, and its scope may be freed. NULL is fine. */
void discover_cancel(struct discovery *discovery);

/* The supervisor's answer about the default registries. */
void discover_learned(struct gateway *gateway, const struct message *message);
