/* A growing list of strings that it owns. The zero value is the empty list. */
#pragma once

#include "lib/base/defs.h"

struct strv {
	char **items; /* NULL while empty, else NULL-terminated. */
	size_t len;
};

#define strv_each(item, list)                                                                      \
	for (char **item##_at = (list)->items, *item; item##_at && (item = *item##_at); item##_at++)

void strv_take(struct strv *list, char *item);
void strv_add(struct strv *list, const char *item);
PRINTF(2, 3) void strv_addf(struct strv *list, const char *format, ...);

/* Add @item unless it is there, and say whether it was added. Linear. */
bool strv_add_new(struct strv *list, const char *item);

/* Add copies of the NULL-terminated @words, which may be NULL. */
void strv_add_all(struct strv *list, const char *const *words);

/* Add those of @from that are not in @but. */
void strv_add_but(struct strv *list, const struct strv *from, const struct strv *but);

/* Add the parts of @text, which may be NULL, between any of @separators, but no empty one. */
void strv_split(struct strv *list, const char *text, const char *separators);

/* The items as a NULL-terminated array, never NULL. Valid until the list changes. */
const char *const *strv_words(const struct strv *list);

bool strv_has(const struct strv *list, const char *item);
void strv_insert(struct strv *list, size_t index, const char *item);
void strv_remove(struct strv *list, size_t index);
void strv_sort(struct strv *list);
char *strv_join(const struct strv *list, const char *separator);
void strv_clear(struct strv *list);
