/* The places that a manager's options, variables and settings tell it to write to. */
#pragma once

#include "shims/job.h"

#define GZIP_SIGN "\x1f\x8b"

struct config_reader;

enum output_kind {
	OUTPUT_END,

	/* The command works in the real folder. */
	OUTPUT_FOLDER,
	OUTPUT_PROJECT, /* A scaffolder's. */
	OUTPUT_CACHE, /* A private one can stand in for it. */
	OUTPUT_TEMPORARY, /* A new TMPDIR, since it leaves a folder there for the user. */
	OUTPUT_INPUT, /* An earlier command's output, which this one reads. */

	/* The command replaces it, which takes the folder above, so it works on a copy. */
	OUTPUT_NEW_FOLDER,
	OUTPUT_INPUT_COPY, /* As OUTPUT_INPUT, for a command that makes a folder beside it. */
	OUTPUT_FILE,
	OUTPUT_ARCHIVES, /* Files that fit @only, in a folder that may hold anything. */
};

/* Lists are words between spaces, and names in them are shell patterns. */
struct output_rule {
	enum output_kind kind;
	const char *verbs; /* Between commas. NULL: every install, and for a cache every command. */
	bool (*applies)(const struct job *job); /* A further condition, or NULL. */

	/* What names the place. The first that is given stands. */
	const char *option;
	unsigned operand; /* Counted from 1. */
	const char *keys; /* Of variables and settings files, as in a key_rule. */
	const char *
		variable; /* Tells the manager inside; may be a list. Read if there are no @keys. */
	const char *usual; /* Else this, in the project. It may be a link that leads out. */

	bool from_root; /* A relative path starts at the project's root. */
	char *(*derive)(
		const char *path); /* The place, or NULL, where the path only leads to it. */

	/* What makes a place that exists the manager's own. */
	const char *signs; /* The folder has one of these. For a file: its text starts with this. */
	const char *only; /* The folder has nothing but these. */
	bool (*is_own)(const char *path); /* For a file that its start does not tell. */

	const char *record; /* A file in the project in which the manager notes the path. */
	bool has_paths; /* The file names others, in quotes, by the way from its own folder. */
};

struct output_table {
	const struct output_rule *rules;
	const char *chdir_options; /* Paths on the command line start from this option's folder. */
	const char *homes; /* The hidden folders that usually hold such places. */
};

enum output_chooser {
	CHOSEN_FOR_RUN, /* On the command line, or by a variable. */
	CHOSEN_FOR_USER, /* In the user's settings, and so for every project. */
	CHOSEN_BY_PROJECT, /* With `nvx trust`. */
	CHOSEN_UNTRUSTED,
};

enum output_way {
	WAY_NONE, /* The sandbox writes there anyway, or a private cache stands in. */
	WAY_MOUNTED,
	WAY_COPIED,
};

struct output {
	const struct output_rule *rule;
	enum output_chooser chooser;
	bool is_usual; /* Nothing named it. */
	char *path; /* Absolute, and may hold links. */
	char *word; /* As it stands on the command line, or NULL. */
	char *origin; /* For messages: "--target", "~/.npmrc". */

	/* The plan for it. */
	enum output_way way;
	char *real;
};

/* Fill the job's outputs, and make a claim for each place outside that a project's file names. */
void outputs_find(struct config_reader *reading);

/* Whether what is at @output's real place is empty, or made by its manager. */
bool output_is_own(const struct output *output);

/* Whether @output's real place lies in one of the homes of @table. */
bool output_is_at_home(const struct output *output, const struct output_table *table);

/* Whether the command only reads @output. */
bool output_is_input(const struct output *output);

/* Whether the file @name is one of those that @rule is about. */
bool output_takes(const struct output_rule *rule, const char *name);

void output_clear(struct output *output);
