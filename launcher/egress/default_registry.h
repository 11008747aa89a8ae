/* The registries that are built into tools. None is written into nvx: each is learned, once. */
#pragma once

#include "launcher/plan.h"
#include "lib/base/host.h"

struct defaults_query {
	enum learn_depth depth;
	struct host host; /* The search ends at a registry there. */
};

/* Give @plan's gateway what has been learned, and say what its own tool has yet to be asked. */
MUST_CHECK int default_registry_recall(struct plan *plan, struct error *err);

/*
 * In a child process, run the probes that @query calls for and that have not run, and remember
 * what they find. Returns a pipe that ends when that is done, after the cause of any failure; the
 * caller waits for *@child. @authority and @certificate are the gateway's CA.
 */
MUST_CHECK int default_registry_search(const struct plan *plan, const struct defaults_query *query,
				       int authority, const char *certificate, pid_t *child,
				       struct error *err);

/* The same for just the default registry of @plan's tool. */
MUST_CHECK int default_registry_learn(const struct plan *plan, int authority,
				      const char *certificate, pid_t *child, struct error *err);
