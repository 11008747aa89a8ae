/* Whose code a grant reaches: its scope. */
#pragma once

#include "lib/base/error.h"
#include "lib/base/strv.h"
#include "lib/ecosystems/ecosystem.h"

enum grantee_kind {
	GRANTEE_ALL,
	GRANTEE_TOOL, /* A runner of one registry package. */
	GRANTEE_PACKAGE, /* One dependency's install scripts. */
	GRANTEE_SCRIPT, /* One script of the project's. */
	GRANTEE_SCRIPTS, /* All of the project's own code. */
};

/* Each kind's word as a flag, a section and a JSON member; "" for GRANTEE_ALL. Ends with NULL. */
extern const char *const grantee_words[];

/* The zero value is a grant with no scope. */
struct grantee {
	enum grantee_kind kind;
	char *name; /* NULL for GRANTEE_ALL and GRANTEE_SCRIPTS. */
	enum ecosystem ecosystem; /* A tool's. Unknown until it is typed or the tool first runs. */
};

/* The name that a package's grants go by: "msw" for npm's, else "pypi:lxml". The caller frees it.
 */
char *grantee_package(enum ecosystem ecosystem, const char *name);

/* Check @text as the name for @kind, and fill @grantee. It may start with "npm:" or "pypi:". */
MUST_CHECK int grantee_parse(struct grantee *grantee, enum grantee_kind kind, const char *text,
			     struct error *err);

struct grantee grantee_copy(const struct grantee *grantee);
void grantee_clear(struct grantee *grantee);

/* Whether both name the same code. An unknown ecosystem fits any. */
bool grantee_same(const struct grantee *a, const struct grantee *b);

/* Whether a grant for @grantee reaches @code. */
bool grantee_covers(const struct grantee *grantee, const struct grantee *code);

/* Add its flag and name, as `nvx allow` takes them, to @words. */
void grantee_flags(const struct grantee *grantee, struct strv *words);

/* "[tool npm:NAME]", or "" for no scope. The caller frees it. */
char *grantee_heading(const struct grantee *grantee);

/* As members of @object: "tool" with "ecosystem", "package", "script", or "scripts": true. */
void grantee_encode(const struct grantee *grantee, cJSON *object);

/* False if @object has such members and they make no one scope. */
MUST_CHECK bool grantee_decode(struct grantee *grantee, const cJSON *object);
