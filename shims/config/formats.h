/* The formats of settings files, as trees and back. Pure. What is printed has no comments. */
#pragma once

#include "lib/base/buf.h"
#include "lib/project/layout.h"

#define CONFIG_FILE_MAX ((size_t)1 << 20)
#define CONFIG_VALUES_MAX 4096 /* In one file. */

struct config_format {
	parse_fn *parse; /* Of text that text_normalize() has passed. */
	void (*print)(const cJSON *tree, struct buf *out);
	bool expands; /* "${NAME}" is a variable. */
	bool expands_bare; /* So is "$NAME". */
	bool merges; /* The lists and tables of several files add up. */
	bool paths_from_cwd; /* Else a relative path starts from the file's folder. */
};

extern const struct config_format npmrc_format, yarnrc_format, yaml_format, toml_format,
	bunfig_format, dotenv_format;

/* Reads as { "login": [{ "service": "//HOST:*", "username", "password" }] }. Never printed. */
extern const struct config_format netrc_format;
