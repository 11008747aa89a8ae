#include "lib/base/mem.h"

#include <err.h>
#include <stdio.h>
#include <string.h>

static void *or_exit(void *memory)
{
	if (!memory)
		errx(EXIT_FAILURE, "out of memory");
	return memory;
}

void *xcalloc(size_t count, size_t size)
{
	return or_exit(calloc(count ? count : 1, size ? size : 1));
}

void *xreallocarray(void *old, size_t count, size_t size)
{
	return or_exit(reallocarray(old, count ? count : 1, size ? size : 1));
}

char *xstrndup(const char *text, size_t len)
{
	return or_exit(strndup(text, len));
}

char *xstrdup(const char *text)
{
	return text ? or_exit(strdup(text)) : NULL;
}

char *xvasprintf(const char *format, va_list args)
{
	char *text;

	return or_exit(vasprintf(&text, format, args) < 0 ? NULL : text);
}

char *xasprintf(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	char *text = xvasprintf(format, args);
	va_end(args);
	return text;
}

void *mem_grow(void *items, size_t count, size_t size)
{
	/* The capacity is the next power of two, so it need not be stored. */
	if (!items || (count & (count - 1)) == 0)
		items = xreallocarray(items, count ? count * 2 : 1, size);
	memset((char *)items + count * size, 0, size);
	return items;
}
