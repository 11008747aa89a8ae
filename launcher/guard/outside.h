/* Files outside the project without which a command would silently give another result. */
#pragma once

#include "launcher/plan.h"

/* Refuse an install that names a local package which the plan does not show. */
MUST_CHECK int outside_check_packages(struct plan *plan, struct error *err);

/* Show a tool the formatters' and linters' settings in the folders above the project. */
void outside_show_settings(struct plan *plan);
