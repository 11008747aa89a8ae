/* Projects whose install sets up git hooks, which contained code cannot do. */
#pragma once

#include "launcher/plan.h"
#include "lib/project/baseline.h"

/* Keep the attempt from failing the install. */
void git_hooks_plan(struct plan *plan);

/* If the hooks are still missing, say which command sets them up, unless the run wrote it. */
void git_hooks_report(struct job *job, const struct baseline *before);
