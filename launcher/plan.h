/* Everything that one command will do, decided before any of it is done. */
#pragma once

#include "shims/manager.h"

struct plan {
	struct job job;
	bool contain;
	const char *reason; /* Static. */
	struct direct_plan direct; /* When it is not contained. */
	struct sandbox_plan sandbox; /* When it is. */
	struct gateway_spec gateway;
};

struct plan_request {
	const struct policy_flags *flags;
	const char *const *argv;
	bool any_program; /* `nvx run`: contain it, whatever its name. */
	bool tool_may_be_missing; /* `nvx explain`: plan all the same. */
};

/* Classify, find the project, load the policy, and decide. Writes nothing. */
MUST_CHECK int plan_decide(struct plan *plan, const struct plan_request *request,
			   struct error *err);

/* Fill in the sandbox and the gateway of a plan that contains. Writes nothing. */
MUST_CHECK int plan_sandbox(struct plan *plan, struct error *err);

void plan_clear(struct plan *plan);
