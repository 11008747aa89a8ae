/* Telling a secret by its name, or by its place in a URL. Pure. */
#pragma once

#include "lib/base/defs.h"

/* Whether @name, of a variable or a setting and in any case, marks its value as a secret. */
bool secret_is_name(const char *name);

/*
 * The first login in any URL in @text, or NULL. It is the *@len bytes between "://" and the last
 * "@" before the path. A user's name alone counts, since a token often stands there; "git" does
 * not.
 */
const char *secret_find_login(const char *text, size_t *len);

bool secret_has_login(const char *text);

/* What follows the login in @address, such as a proxy's, which need not have a scheme; or all. */
const char *secret_skip_login(const char *address);
