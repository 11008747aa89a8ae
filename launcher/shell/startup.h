/* The user's shell startup files, and nvx's block in them. */
#pragma once

#include "lib/base/error.h"
#include "lib/base/strv.h"

enum startup_edit {
	STARTUP_ADD, /* A block that is there is brought up to date, in its place. */
	STARTUP_ADD_LAST, /* It is also moved behind whatever was added after it. */
	STARTUP_REMOVE,
};

struct startup_result {
	struct strv changed; /* Paths, as messages spell them. */
	struct strv problems; /* For each file that was left as it was: why. */
};

/* Edit every file. One that fails does not stop the others. Fails only if none can be tried. */
MUST_CHECK int startup_edit(enum startup_edit edit, struct startup_result *result,
			    struct error *err);

void startup_result_clear(struct startup_result *result);
