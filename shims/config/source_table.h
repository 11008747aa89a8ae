/* The tables that say where a manager's settings are, and what their keys mean. */
#pragma once

#include "shims/config/formats.h"

struct manager_config;
struct config_reader;

enum key_role {
	CONFIG_PLAIN, /* Passed on. So is a key with no rule, unless it looks like a secret. */
	CONFIG_DROPPED, /* It would mislead the tool inside. */
	CONFIG_PLACE, /* A folder of the tool's: passed on only if it is in the project. */
	CONFIG_FILE, /* A file that the tool loads: shown inside, if the user named it. */
	CONFIG_INCLUDE, /* Another file of the same kind. */
	CONFIG_REGISTRY,

	/* The parts of a login. Inside, each is a placeholder. */
	CONFIG_TOKEN,
	CONFIG_BASIC, /* "user:password", or that in base64 */
	CONFIG_USERNAME,
	CONFIG_PASSWORD,
	CONFIG_PASSWORD_BASE64,

	/* The gateway's way out. None of it goes inside. */
	CONFIG_PROXY, /* For https too, if nothing else is. */
	CONFIG_HTTP_PROXY,
	CONFIG_HTTPS_PROXY,
	CONFIG_NO_PROXY,
	CONFIG_CA_FILE,
	CONFIG_CA_TEXT,

	CONFIG_UNSUPPORTED, /* A way to log in that the gateway lacks. Left out. */
	CONFIG_STRICT_TLS,
};

/* What says which registry a key is about: a URL, a scope, or the name of an index. */
enum key_owner {
	OWNER_DEFAULT,
	OWNER_KEY,
	OWNER_KEY_PREFIX, /* The key up to its last ":". */
	OWNER_KEY_MIDDLE, /* The key between its first and its last "_". */
	OWNER_PARENT, /* The key of the table that holds it. */
	OWNER_SIBLING, /* The "name" or "service" beside it. */
	OWNER_VALUE, /* The value is a list between spaces, of "URL" or "NAME=URL". */
	OWNER_ALIAS, /* A registry that specs name, as in "corp:name". It has no scope. */
	OWNER_ALIAS_IN_URL, /* The same, but the key of its table is the URL. */
	OWNER_SCOPE_IN_URL, /* The value is a scope, and the key of its table is the URL. */
	OWNER_URL_AND_SCOPE, /* The keys of the two tables around it. It names that registry too. */
};

/* A table ends with NULL keys. The first rule that fits stands. */
struct key_rule {
	/* Shell patterns between spaces: in lower case, without "-" or "_", "/" between levels. */
	const char *keys;
	enum key_role role;
	enum key_owner owner;
};

enum source_kind {
	SOURCE_END,
	SOURCE_FLAGS,
	SOURCE_VARIABLES, /* Those that start with @prefix, in either case. */
	SOURCE_PROJECT, /* The file @name in each folder from the current one up to the root. */
	SOURCE_NAMED, /* The files that @list adds. `nvx trust` takes those that fit @name. */
	SOURCE_USER, /* The file @name in the home, or in the XDG folder that it starts with. */
};

struct config_source {
	enum source_kind kind;
	const char *name;
	const struct key_rule *rules;
	const struct config_format *format;

	const char *prefix; /* What its keys start with, which the rules leave out. */
	const char *copy; /* Where in the sandbox's home a user's file goes, if not at @name. */
	bool no_copy;
	bool outranks; /* It is stronger than the source before it, which may say where it is. */
	bool above; /* A project's file that the tool also looks for above the root. */
	const struct manager_config *above_for; /* Or that only this manager does. */
	bool manifest; /* A project's file that the tool writes, and so is never replaced. */

	/* Where a user's file really is, going by the stronger sources. NULL is the usual place. */
	char *(*locate)(const struct config_reader *reading);

	/* Add the files that the command names, as it spells them. */
	void (*list)(const struct config_reader *reading, struct strv *names);
};
