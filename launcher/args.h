/* The options of nvx and of its subcommands, read by table. */
#pragma once

#include "lib/base/error.h"
#include "lib/base/strv.h"

/* Exactly one of the pointers is set. A table ends with a NULL name. */
struct arg {
	const char *name; /* With its dashes. */
	bool *flag;
	const char **value; /* "--name VALUE" or "--name=VALUE" */
	struct strv *list; /* The same, repeated. */
};

/* Read options from *@words and advance it, up to the first operand or past "--". */
MUST_CHECK int args_leading(const char *const **words, const struct arg *table, struct error *err);

/* Read options from anywhere in @words, and up to @max other words into @operands. */
MUST_CHECK int args_parse(const char *const *words, const struct arg *table, struct strv *operands,
			  size_t max, struct error *err);
