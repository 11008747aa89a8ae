/* The parts of uv's row; struct manager says what each does. */
#pragma once

#include "shims/manager.h"

extern const struct manager uv_manager;

void uv_classify(struct parser *parser);
void uv_direct(const struct job *job, struct direct_plan *plan);
extern const struct project_layout uv_layout;
extern const struct manager_config uv_config;
extern const struct lockfile_format uv_lockfile;
extern const struct global_layout uv_global;
extern const struct output_table uv_outputs;

/* The value of @option, or else of its @variable; NULL if that is empty. */
const char *uv_setting(const struct cmdline *cmdline, const char *option, const char *variable);

/* Whether --system is given, and no later --no-system takes it back. */
bool uv_wants_system(const struct cmdline *cmdline);
