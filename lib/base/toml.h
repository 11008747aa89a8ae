/* The subset of TOML that package managers' settings and lockfiles use. */
#pragma once

#include "lib/base/json.h"

/* Read @len bytes as a tree; dates are strings. NULL with "line N: ..." in @err otherwise. */
cJSON *toml_parse(const char *text, size_t len, struct error *err);
