/* YAML, through libyaml. */
#pragma once

#include "lib/base/json.h"

/* Read @len bytes as a tree whose scalars are all strings. NULL with "line N: ..." in @err. */
cJSON *yaml_parse(const char *text, size_t len, struct error *err);
