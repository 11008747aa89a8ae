/* What a command line asks for, as far as its words alone can tell. */
#pragma once

#include "lib/base/strv.h"

struct manager;

enum run_class {
	CLASS_OTHER,
	CLASS_INSTALL,
	CLASS_EXEC,
	CLASS_CREATE,
	CLASS_REBUILD,
	CLASS_GLOBAL,
	CLASS_SCRIPT,
	CLASS_INFO,
	CLASS_ACCOUNT,
	CLASS_CONFIG,
};

extern const char *const run_class_names[];

/* The zero value contains the command. */
struct cmdline {
	bool direct;
	enum run_class class;
	const char *reason; /* Static. */
	const char *verb; /* Static: the main name ("install", "pip sync"), or NULL if unknown. */
	const char *refusal; /* Static: why it can run neither way, and what to do; or NULL. */
	const struct manager *manager; /* Who does the work: pnpm, for "corepack pnpm add". */

	char *dir; /* The folder that an unambiguous flag moves the command to, or NULL. */
	struct strv packages; /* The specs that it asks to fetch; "create-app" for "create app". */
	struct strv operands; /* The manager's own words after the verb, but for flags. */
	struct strv options; /* The manager's own long options, as "name=value" or "name=true". */
	size_t program_at; /* Where in argv the script or program that it runs is named, or 0. */

	/* For a runner of exactly one registry package, with no alias, URL or second package. */
	char *tool;
	bool tool_is_bare; /* No version and no package flag. */
	bool prefers_local; /* The runner takes the project's own copy, if there is one. */

	bool sets_up_manager; /* Meant to write settings that load code: "yarn set version". */
};

/*
 * Fill the empty @cmdline for the NULL-terminated @argv, whose first word is one of @manager's
 * commands. Pure. A line that can be read in several ways is contained if any of them is.
 */
void cmdline_classify(struct cmdline *cmdline, const struct manager *manager,
		      const char *const *argv);

/* The last value given for the option @name, or NULL. */
const char *cmdline_option(const struct cmdline *cmdline, const char *name);

/* Whether one of the space-separated options @names is given, and not as "false". */
bool cmdline_has(const struct cmdline *cmdline, const char *names);

void cmdline_clear(struct cmdline *cmdline);
