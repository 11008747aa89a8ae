/* The parts of yarn's row; struct manager says what each does. */
#pragma once

#include "shims/manager.h"

extern const struct manager yarn_manager;

void yarn_classify(struct parser *parser);
void yarn_direct(const struct job *job, struct direct_plan *plan);
extern const struct project_layout yarn_layout;
extern const struct manager_config yarn_config;
extern const struct lockfile_format yarn_lockfile;
extern const struct global_layout yarn_global;
extern const struct output_table yarn_outputs;
