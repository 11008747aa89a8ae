/* The subset of TOML that package managers' settings and lockfiles use. */
#pragma once

#include "lib/base/json.h"

#define TOML_MAX_DEPTH 64
#define TOML_MAX_KEYS 4096 /* In one table. */

/* Read @len bytes as a tree; dates are strings. NULL with "line N: ..." in @err otherwise. */
cJSON *toml_parse(const char *text, size_t len, struct error *err);
