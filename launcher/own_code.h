/* When a tool runner runs the project's own code, and not something that it fetches. */
#pragma once

#include "shims/job.h"

/* Whether the job runs, by its bare name, a tool that the project has installed. */
bool own_code_installed(const struct job *job);

/* Whether one of the project's scripts or git hooks started this process. */
bool own_code_calls(const struct job *job);
