/*
 * Reading HTTP/1.1 requests. Pure and strict: what could be read in two ways is refused.
 * Nothing is passed on as it came, so no server can read a request differently.
 */
#pragma once

#include <event2/buffer.h>

#include "lib/base/buf.h"
#include "lib/base/error.h"
#include "lib/base/strv.h"

#define HTTP_HEAD_MAX (64 << 10)
#define HTTP_FIELDS_MAX 200
#define HTTP_BODY_MAX (16 << 20)

enum http_part { HTTP_START, HTTP_FIELDS, HTTP_CHUNK, HTTP_DATA, HTTP_GAP, HTTP_TRAILER, HTTP_END };

/* The zero value is ready to read into. */
struct http_request {
	char *method;
	char *target;
	struct strv fields; /* "name: value", names in lower case. */
	struct buf body;
	bool closes; /* The client wants no further request on this connection. */
	bool old; /* HTTP/1.0 */

	enum http_part part; /* What comes next. */
	bool chunked;
	size_t head_bytes;
	size_t missing; /* Of the body, or of its present chunk. */
};

/*
 * Take what belongs to @request out of @input. Returns 1 once it is whole, 0 while it is not, or
 * -1 with the HTTP status that refuses it in err->code.
 */
MUST_CHECK int http_request_read(struct http_request *request, struct evbuffer *input,
				 struct error *err);
void http_request_clear(struct http_request *request);

/* Add the @len bytes "Name: value" to @fields. False if they are no header line. */
bool http_field_add(struct strv *fields, const char *line, size_t len);

/* The value of the first field called @name, which is in lower case, or NULL. */
const char *http_field(const struct strv *fields, const char *name);

/* Copy the fields that have one of @names, or for NULL all that are not about one connection. */
void http_fields_copy(struct strv *to, const struct strv *from, const char *const *names);

/* Whether @path has no "." or ".." segment, backslash or control, however often it is decoded. */
bool http_path_is_plain(const char *path);
