/* What the sandbox's own processes are started with. */
#pragma once

#include <signal.h>

#include "lib/sandbox/sandbox_plan.h"

/* The stated limits. */
#define TASKS_MAX 4096
#define SCRATCH_MAX_BYTES (4ULL << 30)

struct setup {
	const struct sandbox_plan *plan; /* In the Landlock tier, with every mount in its place. */
	enum tier tier;
	const int *stdio;
	int requests; /* Init's ends of the two channels. */
	int events;
	sigset_t mask; /* The signals that the caller had blocked, for the command. */
	bool ignores_children; /* The caller had SIGCHLD ignored. */
};

/* Whether the sandbox has a network namespace. */
static inline bool setup_own_network(const struct setup *setup)
{
	return setup->tier == TIER_NAMESPACES && setup->plan->network != NETWORK_OPEN;
}

/* Whether the host's network is closed by supervised calls alone. */
static inline bool setup_brokers_tcp(const struct setup *setup)
{
	return setup->tier == TIER_LANDLOCK && setup->plan->network != NETWORK_OPEN;
}
