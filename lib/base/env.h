/* An environment: a list of "NAME=VALUE" strings with each name once. */
#pragma once

#include "lib/base/strv.h"

const char *env_get(const struct strv *env, const char *name);
void env_set(struct strv *env, const char *name, const char *value);

/* Set a variable from its "NAME=VALUE" form. */
void env_put(struct strv *env, const char *assignment);

/* The NAME of "NAME=VALUE". The caller frees it. */
char *env_name(const char *assignment);

/* Whether a variable's name, or a password in a URL in its value, marks it as a secret. */
bool env_is_secret(const char *assignment);
