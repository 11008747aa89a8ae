/* What must be true of every sandbox, whichever stages planned it and in whatever order. */
#pragma once

#include "launcher/plan.h"

/* Check the finished @sandbox, which is @plan's own or a helper's for it. Fails with status 69. */
MUST_CHECK int invariants_check(const struct plan *plan, const struct sandbox_plan *sandbox,
				struct error *err);
