/* Which registries a run has, and which login goes to which. */
#pragma once

#include "shims/config/config_reader.h"

#define REGISTRIES_MAX 256 /* And as many logins. */

/* Give the gateway the registries and logins among the findings. Fails past REGISTRIES_MAX. */
MUST_CHECK int registries_resolve(struct config_reader *reading, struct error *err);
