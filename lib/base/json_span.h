/*
 * JSON read in place. A registry's metadata runs to tens of megabytes, of which the checks need a
 * few fields, and what they pass on must keep its bytes. Only the nesting is validated. Pure.
 */
#pragma once

#include "lib/base/buf.h"

/* The text of one value. The zero value is one that is absent. */
struct span {
	const char *at;
	const char *end;
};

/* A place among the members of an object or the elements of an array. */
struct span_cursor {
	struct span rest;
	struct span key; /* With its quotes. Absent in an array. */
	struct span value;
	bool object;
	bool closed; /* The closing bracket was reached, so nothing was malformed. */
};

#define span_each(cursor, container)                                                               \
	for (struct span_cursor cursor = span_open(container); span_next(&cursor);)

/* Before the first member. What is neither an object nor an array has none. */
struct span_cursor span_open(struct span container);
bool span_next(struct span_cursor *cursor);

/* The member @key of @object; of duplicates the last. */
struct span span_get(struct span object, const char *key);

/* What the string @span says, or NULL for any other value. The caller frees it. */
char *span_string(struct span span);
bool span_is(struct span span, const char *text);

void span_append(struct buf *out, struct span span);

/* Begin a member in @out: a comma unless it is the first, then @key unless that is absent. */
void span_append_key(struct buf *out, struct span key);
