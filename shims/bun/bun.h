/* The parts of bun's row; struct manager says what each does. */
#pragma once

#include "shims/manager.h"

extern const struct manager bun_manager;

void bun_classify(struct parser *parser);
void bun_direct(const struct job *job, struct direct_plan *plan);
extern const struct project_layout bun_layout;
extern const struct manager_config bun_config;
extern const struct lockfile_format bun_lockfile;
extern const struct global_layout bun_global;
extern const struct output_table bun_outputs;
