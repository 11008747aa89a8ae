#include "lib/base/buf.h"

#include <string.h>

#include "lib/base/mem.h"

void buf_add(struct buf *buf, const void *bytes, size_t len)
{
	size_t needed = buf->len + len + 1;

	if (!buf->data || needed > buf->size) {
		buf->size = needed > buf->size * 2 ? needed + 63 : buf->size * 2;
		buf->data = xreallocarray(buf->data, buf->size, 1);
	}
	if (len)
		memcpy(buf->data + buf->len, bytes, len);
	buf->len += len;
	buf->data[buf->len] = '\0';
}

void buf_add_str(struct buf *buf, const char *text)
{
	buf_add(buf, text, strlen(text));
}

void buf_add_char(struct buf *buf, char c)
{
	buf_add(buf, &c, 1);
}

void buf_addf(struct buf *buf, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	autofree char *text = xvasprintf(format, args);
	va_end(args);
	buf_add_str(buf, text);
}

const char *buf_str(const struct buf *buf)
{
	return buf->data ? buf->data : "";
}

char *buf_take(struct buf *buf)
{
	char *text = buf->data ? buf->data : xstrdup("");

	*buf = (struct buf){ 0 };
	return text;
}

void buf_clear(struct buf *buf)
{
	free(buf->data);
	*buf = (struct buf){ 0 };
}
