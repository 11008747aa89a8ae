#include "lib/base/hash_table.h"

#include <search.h>
#include <string.h>

#include "lib/base/mem.h"

static int compare(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

void *table_find(const struct table *table, const char *key)
{
	void **node = tfind(&key, &table->tree, compare);

	return node ? *node : NULL;
}

void *table_get(struct table *table, const char *key, size_t size)
{
	char **record = table_find(table, key);

	if (record)
		return record;
	record = xcalloc(1, size);
	*record = xstrdup(key);
	if (!tsearch(record, &table->tree, compare))
		abort();
	*array_push(table->items, table->len) = record;
	return record;
}

void table_release(struct table *table, void (*release)(void *record))
{
	for (size_t i = 0; i < table->len; i++) {
		if (release)
			release(table->items[i]);
		free(*(char **)table->items[i]);
	}
	tdestroy(table->tree, free);
	free(table->items);
	*table = (struct table){ 0 };
}
