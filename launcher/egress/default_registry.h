/* The registries that are built into tools. None is written into nvx: each is learned, once. */
#pragma once

#include "launcher/plan.h"
#include "lib/base/host.h"

struct defaults_query {
	enum learn_depth depth;
	struct host host; /* The search ends at a registry there. */
};

/* Add what has been learned to @spec, and say there what @plan's tool has yet to be asked. */
MUST_CHECK int default_registry_recall(const struct plan *plan, struct gateway_spec *spec,
				       struct error *err);

/*
 * In a child process, run the probes that @query calls for and that have not run, and remember
 * what they find. Returns a pipe that ends when that is done, after the cause of any failure; the
 * caller waits for *@child. A probe that fetches goes out as the gateway of @spec does.
 */
MUST_CHECK int default_registry_search(const struct plan *plan, struct gateway_spec *spec,
				       const struct defaults_query *query, pid_t *child,
				       struct error *err);
