/* Doing something in a child process that stands in for this one meanwhile. */
#pragma once

#include "lib/base/error.h"

/*
 * Call @work, which returns only on failure, in a child, and return the child's wait status.
 * Signals sent to this process go on to it, and it dies with this process.
 */
MUST_CHECK int child_run(int (*work)(void *context, struct error *err), void *context,
			 struct error *err);
