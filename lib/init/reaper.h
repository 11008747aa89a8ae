/*
 * The second tier's stand-in for a pid namespace: a process above init, in a session of its own,
 * that kills everything below it once init or the supervisor has gone.
 */
#pragma once

#include "lib/sandbox/setup.h"
#include "lib/supervisor/relocate.h"

/* Start the keeper and init, and return the keeper's id. Init tells the outcome on the events. */
MUST_CHECK pid_t reaper_start(const struct setup *setup, const struct relocation *relocation,
			      struct error *err);
