/* The parts of pnpm's row; struct manager says what each does. */
#pragma once

#include "shims/manager.h"

extern const struct manager pnpm_manager;

void pnpm_classify(struct parser *parser);
void pnpm_direct(const struct job *job, struct direct_plan *plan);
extern const struct project_layout pnpm_layout;
extern const struct manager_config pnpm_config;
extern const struct lockfile_format pnpm_lockfile;
extern const struct global_layout pnpm_global;
extern const struct output_table pnpm_outputs;
