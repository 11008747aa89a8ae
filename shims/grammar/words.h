/*
 * Lists of words in one string, between single spaces. Unlike arrays of pointers they need no
 * relocation, which every command would pay for at start-up. A NULL list is empty.
 */
#pragma once

#include "lib/base/defs.h"

/* Part of a string. */
struct word {
	const char *text;
	size_t len;
};

struct word word_of(const char *text);

/* Take the first word off *@list. False at its end. */
bool words_next(const char **list, struct word *word);

bool words_have(const char *list, const char *text);

/* How many words of @list start with @prefix. If any does, *@match is the last of them. */
size_t words_starting(const char *list, const char *prefix, struct word *match);

/* In a list of "KEY=VALUE" words, the VALUE for @key. Its text is NULL if there is none. */
struct word words_value(const char *list, struct word key);
