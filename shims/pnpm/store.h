/*
 * pnpm's store. pnpm notes the store's path in node_modules and refuses to work with another, so
 * the note names the private store while a command runs, and the user's own afterwards.
 * Config dependencies are links into the store, and follow it as it moves.
 */
#pragma once

#include "shims/config/config_reader.h"

#define STORE_VARIABLE "pnpm_config_store_dir"
#define STORE_VARIABLE_10 "npm_config_store_dir"
#define CONFIG_MODULES "node_modules/.pnpm-config"
#define PNPM_RC ".config/pnpm/rc"

/*
 * The private store that the link @package leads into or, for NULL, that the project's next install
 * will fill. NULL if that is a store of the user's or the project's. The caller frees it.
 */
char *store_private(const struct job *job, const char *package);

void store_plan(struct config_reader *reading);
void store_start(struct config_run *run);
void store_finish(struct config_run *run);
