/* What a command line asks for, as far as its words alone can tell. */
#pragma once

#include "lib/base/strv.h"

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
struct verdict {
	bool direct;
	enum run_class class;
	const char *reason; /* Static. */
	const char *verb; /* Static: the subcommand's main name, or NULL for one we do not know. */
	const char *refusal; /* Static: why it can run neither way, and what to do; or NULL. */
	const struct manager *manager; /* Who does the work: pnpm, for "corepack pnpm add". */

	char *dir; /* The folder that an unambiguous flag moves the command to, or NULL. */
	struct strv packages; /* The package specs that it names, as typed. */
	struct strv options; /* The manager's own long options, as "name=value" or "name=true". */

	/* For a runner of exactly one registry package, with no alias, URL or second package. */
	char *tool;
	bool tool_is_bare; /* No version and no package flag. */

	bool sets_up_manager; /* Meant to write settings that load code: "yarn set version". */
};

void verdict_clear(struct verdict *verdict);
