/* Records found by a string, kept in the order they came. The zero value is empty. */
#pragma once

#include "lib/base/defs.h"

/* A record is a struct whose first member is its "char *" key. */
struct table {
	void **items;
	size_t len;
	void *tree;
};

/* A record with nothing else in it, for a table that is a set. */
struct table_key {
	char *key;
};

#define table_each(type, item, table)                                                              \
	for (type **item##_at = (type **)(table)->items, *item;                                    \
	     item##_at && item##_at < (type **)(table)->items + (table)->len &&                    \
	     (item = *item##_at);                                                                  \
	     item##_at++)

void *table_find(const struct table *table, const char *key);

/* The record for @key; a new one has @size zeroed bytes and a copy of @key. It never moves. */
void *table_get(struct table *table, const char *key, size_t size);

/* Free every record and its key, after @release, which may be NULL, has freed the rest. */
void table_release(struct table *table, void (*release)(void *record));
