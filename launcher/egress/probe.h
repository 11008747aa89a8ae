/* Running one probe: a tool in an empty sandbox, whose gateway notes the URL that it turns to. */
#pragma once

#include "launcher/plan.h"
#include "shims/probes.h"

/*
 * Set *@url, which the caller frees, or leave it NULL if the tool asked for no sentinel. Nothing is
 * dialled but to fetch a manager. @authority and @certificate are the gateway's CA.
 */
MUST_CHECK int probe_run(const struct probe *probe, const struct plan *plan, int authority,
			 const char *certificate, char **url, struct error *err);
