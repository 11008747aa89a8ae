/* Growing bytes. The zero value is empty; once added to, the data is NUL-terminated. */
#pragma once

#include "lib/base/defs.h"

struct buf {
	char *data;
	size_t len;
	size_t size;
};

void buf_add(struct buf *buf, const void *bytes, size_t len);
void buf_add_str(struct buf *buf, const char *text);
void buf_add_char(struct buf *buf, char c);
PRINTF(2, 3) void buf_addf(struct buf *buf, const char *format, ...);

/* The text so far, never NULL. */
const char *buf_str(const struct buf *buf);

/* Hand over the text, never NULL, and leave @buf empty. */
char *buf_take(struct buf *buf);
void buf_clear(struct buf *buf);
