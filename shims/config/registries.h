/* Which registries a run has, and which login goes to which. */
#pragma once

#include "shims/config/reading.h"

/* Give the gateway the registries and logins among the findings. */
void registries_settle(struct reading *reading);
