/* The files that an installed program needs in order to run, and nothing beside them. */
#pragma once

#include "launcher/plan.h"

/* Mount them, read-only. What contained code could have written chooses no mount. */
void installation_expose(struct plan *plan, const char *program);
