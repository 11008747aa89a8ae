/* The folder of what the user decided and of what nvx must not lose. No sandbox can see it. */
#pragma once

#include "lib/base/error.h"

/* Make the private folder @sub of the state ("" for the state itself), and return it open. */
MUST_CHECK int state_open(const char *sub, struct error *err);

/* The same, locked against other writers until the descriptor is closed. */
MUST_CHECK int state_lock(const char *sub, struct error *err);
