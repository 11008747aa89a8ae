/* The variables that a contained command gets. */
#pragma once

#include "lib/base/defs.h"

/* Whether @assignment is one of the caller's own that only a grant lets into a sandbox. */
bool environment_needs_grant(const char *assignment);
