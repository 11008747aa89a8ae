/* The command that `nvx verify` is given: what it runs, or why it is refused. Pure. */
#pragma once

#include "lib/base/strv.h"

struct node_command {
	struct strv words; /* As typed, once split. */
	struct strv flags; /* Node's, each in one word. Inline code is among them. */
	char *script; /* NULL with inline code. */
	struct strv arguments;

	const char *refusal; /* Static: a code such as "REFUSED_EMPTY_COMMAND", or NULL. */
	char *cause;
	char *direct; /* With a refusal: the shell command to use instead. */
};

struct command_context {
	const char *prefix; /* "nvx verify" and its options, which start a direct form. */
	bool (*is_host_node)(const char *path, const void *host);
	const void *host;
};

/* Read the NULL-terminated @words. A single one is a line to be split. */
void command_read(struct node_command *command, const char *const *words,
		  const struct command_context *context);

void node_command_clear(struct node_command *command);
