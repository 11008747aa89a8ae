/* What other stages ask of the guard while the command runs. */
#pragma once

#include "launcher/stage.h"
#include "lib/project/baseline.h"

/* The state before the run of the writable project around @path, or NULL. */
const struct baseline *guard_baseline(const struct run *run, const char *path);

/* Leave what is written at @path, which a grant has opened since the run began. */
void guard_add_grant(struct run *run, const char *path);
