/* Starting nvx-init, the program that runs inside. */
#pragma once

#include "lib/supervisor/sandbox_private.h"

/*
 * Start it for @sandbox's setup, and fill in @sandbox's child and channels. It tells the outcome on
 * the events. After a failure, *@denied says whether the host forbids the tier.
 */
MUST_CHECK int start_init(struct sandbox *sandbox, bool *denied, struct error *err);
