/* Taking secrets out of a stream. The result does not depend on how it is cut into reads. Pure. */
#pragma once

#include "lib/base/buf.h"
#include "lib/base/strv.h"

#define REDACTED "[REDACTED]"

/* Zero but for @secrets at first. */
struct redactor {
	const struct strv *secrets; /* None is empty. */

	struct buf held; /* What may yet turn out to start a secret. */
	size_t covered; /* How many more bytes belong to a secret that has begun. */
	const char
		*tail; /* Inside a token: the marks that continue it, besides letters and digits. */
	bool hiding;
	char last;
	bool starts[256]; /* The bytes that something to hide starts with. */
};

/* Append to @out as much of @bytes as is decided. With @end, that is all of it. */
void redactor_feed(struct redactor *redactor, const char *bytes, size_t len, bool end,
		   struct buf *out);

void redactor_clear(struct redactor *redactor);
