/* One file of settings, read and checked but not yet merged. */
#pragma once

#include "lib/base/buf.h"
#include "lib/policy/keys.h"

#define SOURCE_MAX_BYTES (1 << 20)

struct source_value {
	const struct policy_key *key;
	char *value; /* From key_spell_for(). */
	struct grantee grantee;
	unsigned line;
};

struct policy_file {
	char *path;
	char *base; /* Where its relative paths start. */
	struct buf bytes; /* As on disk: what `nvx trust` approves. */
	struct source_value *values;
	size_t value_count;
	struct strv foreign; /* Keys of the Go program that mean nothing here. */
};

/* Read @bytes into @values, as JSON when @path ends so. Errors name file and line; status 78. */
MUST_CHECK int policy_file_parse(struct policy_file *source, struct error *err);
void policy_file_clear(struct policy_file *source);

/* What follows is for the readers of the two formats. They leave the line of an error in *@line. */
MUST_CHECK int policy_file_parse_ini(struct policy_file *source, char *text, unsigned *line,
				     struct error *err);
MUST_CHECK int policy_file_parse_json(struct policy_file *source, const char *text, unsigned *line,
				      struct error *err);

/* The key @name, or NULL with what was probably meant in @err. */
const struct policy_key *policy_file_key(const char *name, struct error *err);

/* Whether any key lies in the section @name or below it. */
bool policy_file_is_section(const char *name);

MUST_CHECK int policy_file_add(struct policy_file *source, const struct policy_key *key,
			       const struct grantee *grantee, const char *text, unsigned line,
			       struct error *err);
