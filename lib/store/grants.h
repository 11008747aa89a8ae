/* What `nvx allow` stored: one list for each project, and one for everywhere (a NULL @root). */
#pragma once

#include "lib/base/enums.h"
#include "lib/base/error.h"
#include "lib/ecosystems/ecosystem.h"
#include "lib/store/record.h"

struct grant {
	char *kind; /* "host", "read", ... */
	char *value;
	char *tool; /* The one registry package that it is for, or NULL for every command. */
	enum ecosystem ecosystem; /* The tool's. Unknown until the tool first runs. */
};

struct grants {
	struct grant *items;
	size_t len;
	struct record_edit edit;
};

MUST_CHECK int grants_read(struct grants *grants, const char *root, struct error *err);

/* Read them for a change. Other writers wait until @grants is cleared. */
MUST_CHECK int grants_edit(struct grants *grants, const char *root, struct error *err);
MUST_CHECK int grants_commit(struct grants *grants, struct error *err);

/* Copies the strings of @grant. */
void grants_add(struct grants *grants, const struct grant *grant);
void grants_remove(struct grants *grants, size_t index);
void grants_clear(struct grants *grants);

/* The object that stores @grant. */
cJSON *grant_encode(const struct grant *grant);

/* Whether @grant is for the package @tool of @ecosystem. An unknown ecosystem fits any. */
bool grant_is_for(const struct grant *grant, const char *tool, enum ecosystem ecosystem);

/* Tie the grants for @tool to @ecosystem, so that a namesake in another cannot use them. */
MUST_CHECK int grants_bind(const char *root, const char *tool, enum ecosystem ecosystem,
			   struct error *err);
