/* The packages that a command and its project's manifests ask for by name. */
#pragma once

#include "lib/checks/package.h"
#include "shims/manager.h"

/* Add them to @wanted, each with its range or tag, or else "latest", where a version would be. */
void wanted_collect(struct packages *wanted, const struct job *job, bool with_manifests);
