/* The command's process, from its fork until it executes. */
#pragma once

#include "lib/base/error.h"
#include "lib/sandbox/setup.h"

/* Give up every capability. The bounding set is emptied too, where this process may do that. */
MUST_CHECK int command_drop_privileges(struct error *err);

/*
 * Confine this process, say SAY_READY on @gate with the filter's listener, wait there for
 * ASK_START, and execute. A failure is told on @gate. @ruleset is -1 where Landlock is absent.
 */
_Noreturn void command_become(const struct setup *setup, int ruleset, int gate);
