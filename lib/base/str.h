/* Questions about strings. Every one takes NULL for a string that matches nothing. */
#pragma once

#include <string.h>

#include "lib/base/defs.h"

bool str_eq(const char *a, const char *b);
bool str_eq_nocase(const char *a, const char *b);
bool str_starts(const char *text, const char *prefix);
bool str_ends(const char *text, const char *suffix);

/* What follows @prefix in @text, or NULL when @text does not start with it. */
const char *str_after(const char *text, const char *prefix);

/* The position of @text in the NULL-terminated @words, or -1. */
int str_index(const char *text, const char *const *words);
bool str_in(const char *text, const char *const *words);

/* Whether @text fits one of the NULL-terminated shell @patterns. "*" also matches "/". */
bool str_matches(const char *text, const char *const *patterns);

/* Cut white space from both ends, in place. Returns the new start. */
char *str_trim(char *text);

/* Lower the ASCII letters, in place. Returns @text. */
char *str_lower(char *text);

/* Read all of @text as a decimal number of at most @max: no sign, no space. */
bool str_to_uint(const char *text, uint64_t max, uint64_t *value);

/* FNV-1a. For tables and file names; an adversary can find collisions. */
uint64_t str_hash(const char *text);
