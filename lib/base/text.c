#include "lib/base/text.h"

#include <iconv.h>

#include "lib/base/mem.h"
#include "lib/base/str.h"

/* Controls, marks that reorder or hide text, and line separators. */
static const struct range {
	uint32_t first, last;
} unprintable[] = {
	{ 0x00, 0x1f },	    { 0x7f, 0x9f },	{ 0x61c, 0x61c },   { 0x200b, 0x200f },
	{ 0x2028, 0x202e }, { 0x2060, 0x2069 }, { 0xfeff, 0xfeff }, { 0xe0000, 0xe007f },
};

size_t text_decode(const char *text, uint32_t *character)
{
	static const uint32_t shortest[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const unsigned char *bytes = (const unsigned char *)text;
	size_t len = 0;

	while (len < 5 && (bytes[0] << len & 0x80))
		len++;
	if (len == 1 || len > 4)
		return 0;
	*character = bytes[0] & (0x7fU >> len);
	for (size_t i = 1; i < len; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		*character = *character << 6 | (bytes[i] & 0x3f);
	}
	if (*character < shortest[len] || *character > 0x10ffff || *character >> 11 == 0x1b)
		return 0;
	return len ? len : 1;
}

size_t text_printable(const char *text)
{
	uint32_t character = 0;
	size_t len = text_decode(text, &character);

	array_each(range, unprintable, ARRAY_LEN(unprintable))
		if (character >= range->first && character <= range->last)
			return 0;
	return len;
}

char *text_escape(const char *text)
{
	struct buf out = { 0 };

	for (size_t len; *text; text += len ? len : 1) {
		len = text_printable(text);
		if (len)
			buf_add(&out, text, len);
		else
			buf_addf(&out, "\\x%02x", (unsigned char)*text);
	}
	return buf_take(&out);
}

char *text_quote(const char *word)
{
	static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
				    "0123456789_-+=@%:,./";
	struct buf out = { 0 };

	if (*word && !word[strspn(word, plain)])
		return xstrdup(word);
	buf_add_char(&out, '\'');
	for (; *word; word++) {
		/* Outside the quotes, where fish and POSIX shells read a backslash alike. */
		if (*word == '\'' || *word == '\\')
			buf_addf(&out, "'\\%c'", *word);
		else
			buf_add_char(&out, *word);
	}
	buf_add_char(&out, '\'');
	return buf_take(&out);
}

char *text_command(const char *const *words)
{
	struct buf out = { 0 };

	for (; *words; words++) {
		autofree char *word = text_quote(*words);

		buf_addf(&out, "%s%s", out.len ? " " : "", word);
	}
	return buf_take(&out);
}

char *text_size(uint64_t bytes)
{
	const char *prefix = "KMGTPE";
	double size = (double)bytes / 1024;

	if (bytes < 1024)
		return xasprintf("%u B", (unsigned)bytes);
	for (; bytes >= 1024 * 1024; bytes /= 1024, prefix++)
		size /= 1024;
	return xasprintf("%.1f %ciB", size, *prefix);
}

static bool from_utf16(struct buf *text)
{
	size_t in_left = text->len, size = text->len * 2, out_left = size;
	autofree char *utf8 = xcalloc(size, 1);
	char *in = text->data, *out = utf8;
	iconv_t converter = iconv_open("UTF-8", "UTF-16");

	if ((intptr_t)converter == -1)
		return false;
	size_t result = iconv(converter, &in, &in_left, &out, &out_left);

	iconv_close(converter);
	text->len = 0;
	buf_add(text, utf8, size - out_left);
	return result != (size_t)-1;
}

bool text_normalize(struct buf *text)
{
	size_t len = 0;

	if (!text->len)
		return true;
	if ((str_starts(text->data, "\xff\xfe") || str_starts(text->data, "\xfe\xff")) &&
	    !from_utf16(text))
		return false;
	for (size_t i = str_starts(text->data, "\xef\xbb\xbf") ? 3 : 0; i < text->len; i++)
		if (text->data[i] != '\r' || text->data[i + 1] != '\n')
			text->data[len++] = text->data[i] == '\r' ? '\n' : text->data[i];
	text->len = len;
	text->data[len] = '\0';
	return strlen(text->data) == len;
}
