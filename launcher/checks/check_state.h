/* What one run comes to know of its packages. Unlike the plan, it grows until the run ends. */
#pragma once

#include "launcher/checks/osv_query.h"

struct check_state {
	struct answers answers;
};

/* @state may be NULL. */
void check_state_free(struct check_state *state);
