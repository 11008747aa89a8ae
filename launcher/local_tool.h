/* A runner takes the project's own copy of a tool. If that is hidden, it fetches another. */
#pragma once

#include "launcher/plan.h"

/* Fails, naming the grant, if that copy is behind a link that leads out of the sandbox. */
MUST_CHECK int local_tool_check(struct plan *plan, struct error *err);
