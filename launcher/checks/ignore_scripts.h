/* Keeping a manager from running install scripts and builds. */
#pragma once

#include "launcher/plan.h"

/* Add what the job's manager needs for that to the sandbox's variables and words. */
void scripts_turn_off(struct plan *plan);

/* The same for enforce_ignore_scripts, which refuses a command that asks for scripts. */
MUST_CHECK int scripts_forbid(struct plan *plan, struct error *err);
