/* The value that a manager's setting has for one command, going by all of its sources in order. */
#pragma once

#include "shims/config/config_reader.h"

/* All NULL when no source has the setting. */
struct manager_setting {
	char *value; /* With its variables replaced. A flag without a value has "true". */
	char *path; /* The value as the absolute path that the manager takes it for. */
	char *origin; /* For messages: "the command line", "the environment", "~/.npmrc". */
	char *key; /* The one that fitted, as rules spell it. */
	enum source_kind kind;
	enum author author; /* Only AUTHOR_USER can be trusted. */
};

enum setting_sources {
	SETTING_USERS, /* The command line, and the user's own variables and files. */
	SETTING_ALL, /* Also the project's files, and what a manager exported to a script. */
};

/*
 * The strongest setting of the job's manager with one of @keys, which are written as in a
 * key_rule: "modulesdir *.modulesfolder install/cache/dir". A variable counts without the manager's
 * prefix, so UV_TOOL_DIR is "tooldir". It reads the files anew. One that cannot be read ends the
 * search, and config_plan() reports it.
 */
struct manager_setting setting_find(const struct job *job, const char *keys,
				    enum setting_sources sources);

void manager_setting_clear(struct manager_setting *setting);
