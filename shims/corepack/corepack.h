/* The parts of corepack's row; struct manager says what each does. */
#pragma once

#include "shims/manager.h"

extern const struct manager corepack_manager;

void corepack_classify(struct parser *parser);
void corepack_direct(const struct job *job, struct direct_plan *plan);
extern const struct project_layout corepack_layout;
extern const struct manager_config corepack_config;
