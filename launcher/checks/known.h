/* The planning for packages that need not pass the gateway: checks_stage calls these in turn. */
#pragma once

#include "launcher/plan.h"

/* Read what the cache holds, and unless it is a dry run, ask OSV about it. */
MUST_CHECK int check_cache_plan(struct plan *plan, struct error *err);

/* Turn scripts off if the lockfile holds known malware. */
void check_lockfile_plan(struct plan *plan);
