/* YAML, through libyaml. */
#pragma once

#include "lib/base/json.h"

#define YAML_MAX_DEPTH 64
#define YAML_MAX_ANCHORS 1024
#define YAML_MAX_ALIASED (16 << 20) /* Bytes that aliases may copy, in all. */

/*
 * Read @len bytes as a tree whose scalars are all strings. Aliases and "<<" are expanded, and an
 * empty document is an empty object. NULL with "line N: ..." in @err.
 */
cJSON *yaml_parse(const char *text, size_t len, struct error *err);

/* Whether @scalar had no quotes or tag, and so may have stood for a number, a boolean or null. */
static inline bool yaml_is_plain(const cJSON *scalar)
{
	return scalar->valueint;
}

/* The same as yaml_parse() for a stream of any number of documents: returns an array of them. */
cJSON *yaml_parse_all(const char *text, size_t len, struct error *err);
