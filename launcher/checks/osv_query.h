/* Asking OSV and waiting for the answer, through a gateway that is started for that alone. */
#pragma once

#include "lib/checks/answers.h"
#include "lib/checks/package.h"
#include "lib/gateway_api/gateway_spec.h"

/*
 * Add to @answers what OSV says of those @packages that lack a fresh answer and are not private.
 * If it fails, the cause is left in @spec's osv_trouble, and nobody waits long for it again.
 */
void osv_query(struct gateway_spec *spec, const struct packages *packages, struct answers *answers);

/* Tell a person at a terminal, once, that the wait is for OSV. */
void ask_say_slow(const struct check_rules *rules);
