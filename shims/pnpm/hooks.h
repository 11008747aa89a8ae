/*
 * Before any command, pnpm fetches the project's config dependencies, and loads the hooks of those
 * that are plugins and of the project's pnpmfile.
 */
#pragma once

#include "shims/manager.h"

#define PNPM_LOCKFILE_MAX ((size_t)256 << 20)

/* Whether the project may have any such hook. */
bool pnpm_may_have_hooks(const struct job *job);

/*
 * Keep a direct command from fetching them, and one that is not a script from running them.
 * @settings is pnpm-workspace.yaml, or NULL. Returns whether an install must come first.
 */
bool pnpm_hold_hooks(const struct job *job, const cJSON *settings, struct direct_plan *plan);
