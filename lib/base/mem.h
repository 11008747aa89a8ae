/* Allocation that exits when memory runs out. The caller frees every result. */
#pragma once

#include <stdarg.h>

#include "lib/base/defs.h"

#define NEVER_NULL __attribute__((returns_nonnull))

NEVER_NULL void *xcalloc(size_t count, size_t size);
NEVER_NULL void *xreallocarray(void *old, size_t count, size_t size);
NEVER_NULL char *xstrndup(const char *text, size_t len);
NEVER_NULL PRINTF(1, 2) char *xasprintf(const char *format, ...);
NEVER_NULL PRINTF(1, 0) char *xvasprintf(const char *format, va_list args);

/* NULL gives NULL. */
char *xstrdup(const char *text);

/* Make room for element @count of @items, which only this function has ever sized, and zero it. */
NEVER_NULL void *mem_grow(void *items, size_t count, size_t size);

/* Append a zeroed element to the heap array @items of @count elements, and point at it. */
#define array_push(items, count)                                                                   \
	((items) = mem_grow((items), (count), sizeof(*(items))), &(items)[(count)++])
