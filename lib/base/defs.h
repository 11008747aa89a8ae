/* Compiler attributes and the ownership macros that every module uses. */
#pragma once

#include <dirent.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/base/kernel.h"

#define MUST_CHECK __attribute__((warn_unused_result))
#define PRINTF(string, first) __attribute__((format(printf, string, first)))
#define ARRAY_LEN(array) (sizeof(array) / sizeof((array)[0]))

/* A NULL-terminated list of strings, for tables. */
#define WORDS(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* Point @item at each of the @count elements of @array. */
#define array_each(item, array, count)                                                             \
	for (__typeof__((array)[0]) *item = (array); item && item < (array) + (count); item++)

#define autofree __attribute__((cleanup(cleanup_pointer)))
#define autoclose __attribute__((cleanup(cleanup_fd)))
#define autoclosedir __attribute__((cleanup(cleanup_dir)))

/* "autoclear(strv) names = { 0 };" declares a struct strv that strv_clear() releases. */
#define autoclear(type) __attribute__((cleanup(type##_clear))) struct type

#define take_ptr(pointer)                                                                          \
	({                                                                                         \
		__typeof__(*(pointer)) taken_ = *(pointer);                                        \
		*(pointer) = NULL;                                                                 \
		taken_;                                                                            \
	})

static inline int take_fd(int *fd)
{
	int taken = *fd;

	*fd = -1;
	return taken;
}

static inline void cleanup_pointer(void *pointer)
{
	free(*(void **)pointer);
}

static inline void cleanup_fd(int *fd)
{
	if (*fd >= 0)
		close(take_fd(fd));
}

static inline void cleanup_dir(DIR **dir)
{
	if (*dir)
		closedir(*dir);
}
