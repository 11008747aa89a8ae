/* The metadata that a Python script holds in a "# /// script" comment (PEP 723). */
#pragma once

#include "lib/base/json.h"

#define PYTHON_SCRIPT_MAX ((size_t)16 << 20)

enum script_needs {
	SCRIPT_NEEDS_PACKAGES, /* Or its block cannot be read. */
	SCRIPT_NEEDS_NOTHING,
	SCRIPT_HAS_NO_BLOCK, /* Or there is no such file. */
};

/* The block in @text as a TOML tree, which is empty if there is none. NULL with @err set. */
cJSON *script_parse(const char *text, size_t len, struct error *err);

/* What uv would install to run the file at @path. */
enum script_needs script_needs(const char *path);
