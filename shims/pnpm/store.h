/*
 * pnpm's store. pnpm notes the store's path in node_modules and refuses to work with another, so
 * the note names the private store while a command runs, and the user's own afterwards.
 * Config dependencies are links into the store, and follow it as it moves.
 */
#pragma once

#include "shims/config/config_reader.h"

#define STORE_VARIABLE "pnpm_config_store_dir"
#define STORE_VARIABLE_10 "npm_config_store_dir"
#define NO_GLOBAL_VIRTUAL_STORE                                                                    \
	"pnpm_config_enable_global_virtual_store=false", "pnpm_config_virtual_store_type=project"
#define CONFIG_MODULES "node_modules/.pnpm-config"
#define PNPM_RC ".config/pnpm/rc"

/*
 * The private store that the link @package leads into or, for NULL, that the project's next install
 * will fill. NULL if that is a store of the user's or the project's. The caller frees it.
 */
char *store_private(const struct job *job, const char *package);

/* Whether an install has put anything into @store. */
bool store_has_packages(const char *store);

void store_plan(struct config_reader *reading);
void store_start(struct config_run *run);
void store_finish(struct config_run *run);
