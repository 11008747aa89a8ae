#include "lib/base/strv.h"

#include "lib/base/buf.h"
#include "lib/base/mem.h"
#include "lib/base/str.h"

void strv_take(struct strv *list, char *item)
{
	/* The array has one element more than the list: its NULL. */
	list->items = mem_grow(list->items, list->len + 1, sizeof(*list->items));
	list->items[list->len++] = item;
}

void strv_add(struct strv *list, const char *item)
{
	strv_take(list, xstrdup(item));
}

void strv_addf(struct strv *list, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	strv_take(list, xvasprintf(format, args));
	va_end(args);
}

bool strv_add_new(struct strv *list, const char *item)
{
	if (strv_has(list, item))
		return false;
	strv_add(list, item);
	return true;
}

void strv_add_all(struct strv *list, const char *const *words)
{
	for (; words && *words; words++)
		strv_add(list, *words);
}

void strv_split(struct strv *list, const char *text, const char *separators)
{
	while (text && *(text += strspn(text, separators))) {
		size_t len = strcspn(text, separators);

		strv_take(list, xstrndup(text, len));
		text += len;
	}
}

const char *const *strv_words(const struct strv *list)
{
	static const char *const none[] = { NULL };

	return list->items ? (const char *const *)list->items : none;
}

bool strv_has(const struct strv *list, const char *item)
{
	return str_in(item, strv_words(list));
}

void strv_insert(struct strv *list, size_t index, const char *item)
{
	strv_add(list, item);

	char *added = list->items[list->len - 1];

	memmove(&list->items[index + 1], &list->items[index],
		(list->len - 1 - index) * sizeof(*list->items));
	list->items[index] = added;
}

void strv_remove(struct strv *list, size_t index)
{
	free(list->items[index]);
	memmove(&list->items[index], &list->items[index + 1],
		(list->len - index) * sizeof(*list->items));
	list->len--;
}

static int compare(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

void strv_sort(struct strv *list)
{
	if (list->len)
		qsort(list->items, list->len, sizeof(*list->items), compare);
}

char *strv_join(const struct strv *list, const char *separator)
{
	struct buf text = { 0 };

	for (size_t i = 0; i < list->len; i++) {
		buf_add_str(&text, i ? separator : "");
		buf_add_str(&text, list->items[i]);
	}
	return buf_take(&text);
}

void strv_clear(struct strv *list)
{
	for (size_t i = 0; i < list->len; i++)
		free(list->items[i]);
	free(list->items);
	*list = (struct strv){ 0 };
}

void strv_add_but(struct strv *list, const struct strv *from, const struct strv *but)
{
	strv_each(item, from)
		if (!strv_has(but, item))
			strv_add(list, item);
}
