/* Running one probe: a tool in an empty sandbox, whose gateway notes the URL that it turns to. */
#pragma once

#include "launcher/plan.h"
#include "shims/probes.h"

/*
 * Set *@url, which the caller frees, or leave it NULL if the tool asked for no sentinel. Nothing is
 * dialled but to fetch a manager. That goes out as the run's gateway, of @run_spec, does.
 */
MUST_CHECK int probe_run(const struct probe *probe, const struct plan *plan,
			 const struct gateway_spec *run_spec, char **url, struct error *err);
