/*
 * The second tier's stand-in for a pid namespace: a process above init, in a session of its own,
 * that kills everything below it once init or the supervisor has gone.
 */
#pragma once

#include "lib/sandbox/setup.h"

/* Start init, and go on as the reaper. */
_Noreturn void reaper_run(const struct setup *setup);
