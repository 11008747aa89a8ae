/*
 * pnpm's store. pnpm notes the store's path in node_modules and refuses to work with another, so
 * the note names the private store while a command runs, and the user's own afterwards.
 */
#pragma once

#include "shims/config/reading.h"

#define STORE_VARIABLE "pnpm_config_store_dir"
#define STORE_VARIABLE_10 "npm_config_store_dir"
#define PNPM_RC ".config/pnpm/rc"

void store_plan(struct reading *reading);
void store_start(struct config_run *run);
void store_finish(struct config_run *run);
