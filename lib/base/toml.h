/* TOML 1.1. A document that redefines a table is not refused. */
#pragma once

#include "lib/base/json.h"

#define TOML_MAX_DEPTH 64

/* Read @len bytes as a tree; dates are strings. NULL with "line N: ..." in @err otherwise. */
cJSON *toml_parse(const char *text, size_t len, struct error *err);
