/* Asking OSV and waiting for the answer, through a gateway that is started for that alone. */
#pragma once

#include "launcher/checks/check_state.h"
#include "lib/gateway_api/gateway_spec.h"

/*
 * Add to @state what OSV says of those @packages that lack a fresh answer and are not private.
 * If it fails, the cause is left in its osv_trouble, and nobody waits long for it again.
 */
void osv_query(const struct gateway_spec *spec, const struct packages *packages,
	       struct check_state *state);

/* Tell a person at a terminal, once, that the wait is for OSV. */
void osv_query_say_slow(const struct check_rules *rules);
