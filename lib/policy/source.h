/* One file of settings, read and checked but not yet merged. */
#pragma once

#include "lib/base/buf.h"
#include "lib/policy/keys.h"

#define SOURCE_MAX_BYTES (1 << 20)

struct source_value {
	const struct policy_key *key;
	char *value; /* From key_spell(). */
	unsigned line;
};

struct source {
	char *path;
	char *base; /* Where its relative paths start. */
	struct buf bytes; /* As on disk: what `nvx trust` approves. */
	struct source_value *values;
	size_t value_count;
	struct strv foreign; /* Keys of the Go program that mean nothing here. */
};

/* Read @bytes into @values, as JSON when @path ends so. Errors name file and line; status 78. */
MUST_CHECK int source_parse(struct source *source, struct error *err);
void source_clear(struct source *source);

/* What follows is for the readers of the two formats. They leave the line of an error in *@line. */
MUST_CHECK int source_parse_ini(struct source *source, char *text, unsigned *line,
				struct error *err);
MUST_CHECK int source_parse_json(struct source *source, const char *text, unsigned *line,
				 struct error *err);

/* The key @name, or NULL with what was probably meant in @err. */
const struct policy_key *source_key(const char *name, struct error *err);

/* Whether any key lies in the section @name or below it. */
bool source_is_section(const char *name);

MUST_CHECK int source_add(struct source *source, const struct policy_key *key, const char *text,
			  unsigned line, struct error *err);
