#include "lib/gateway/sni.h"

#define CLIENT_HELLO 1
#define SERVER_NAME 0

/* Reading past its end gives nothing, and sets *@bad. */
struct byte_range {
	const unsigned char *bytes;
	size_t len;
	bool *bad;
};

static struct byte_range take(struct byte_range *span, size_t len)
{
	*span->bad |= len > span->len;
	struct byte_range part = { span->bytes, *span->bad ? 0 : len, span->bad };

	span->bytes += part.len;
	span->len -= part.len;
	return part;
}

static size_t take_number(struct byte_range *span, size_t width)
{
	struct byte_range digits = take(span, width);
	size_t number = 0;

	for (size_t i = 0; i < digits.len; i++)
		number = number << 8 | digits.bytes[i];
	return number;
}

static struct byte_range take_sized(struct byte_range *span, size_t width)
{
	return take(span, take_number(span, width));
}

static bool names_only(struct byte_range extension, const struct host *host)
{
	struct byte_range names = take_sized(&extension, 2);
	struct host named;

	take(&names, 1);
	struct byte_range name = take_sized(&names, 2);

	return !names.len &&
	       host_parse(&named, (const char *)name.bytes, name.len, host->port, NULL) == 0 &&
	       host_eq(&named, host);
}

enum hello sni_judge(const unsigned char *bytes, size_t len, const struct host *host)
{
	bool bad = false;
	struct byte_range stream = { bytes, len, &bad };

	if (!len)
		return HELLO_PARTIAL;
	if (take_number(&stream, 1) != HELLO_HANDSHAKE)
		return HELLO_FITS;
	if (take_number(&stream, 2) >> 8 != 3)
		return bad ? HELLO_PARTIAL : HELLO_FITS;
	struct byte_range record = take_sized(&stream, 2);

	if (bad)
		return len < HELLO_MAX ? HELLO_PARTIAL : HELLO_OTHER_NAME;
	bad = take_number(&record, 1) != CLIENT_HELLO;
	struct byte_range hello = take_sized(&record, 3);

	take(&hello, 2 + 32); /* Version and random. */
	take_sized(&hello, 1); /* Session. */
	take_sized(&hello, 2); /* Ciphers. */
	take_sized(&hello, 1); /* Compression. */
	struct byte_range extensions = hello.len ? take_sized(&hello, 2) : hello;

	while (!bad && extensions.len) {
		size_t type = take_number(&extensions, 2);
		struct byte_range extension = take_sized(&extensions, 2);

		if (type == SERVER_NAME && !names_only(extension, host))
			return HELLO_OTHER_NAME;
	}
	return bad ? HELLO_OTHER_NAME : HELLO_FITS;
}
