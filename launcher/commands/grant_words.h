/* A grant as it is typed and as it is shown. */
#pragma once

#include "lib/policy/keys.h"
#include "lib/store/grants.h"

/* The setting that grants of @kind add to, or NULL with the kinds in @err. */
const struct policy_key *grant_words_key(const char *kind, struct error *err);

/* @text as a value of @kind, the way it is stored. The caller frees it. */
char *grant_words_value(const char *kind, const char *text, const char *cwd, struct error *err);

/* Read "NAME", "npm:NAME" or "pypi:NAME" into @grant, whose tool then points into @text. */
MUST_CHECK int grant_words_tool(struct grant *grant, char *text, struct error *err);

/* "host example.com:443 --tool npm:NAME --global": the words that make it. The caller frees it. */
char *grant_words_show(const struct grant *grant, bool global);
