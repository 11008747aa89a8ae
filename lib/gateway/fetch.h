/* One HTTP request to a server outside, with its redirects. */
#pragma once

#include "lib/base/url.h"
#include "lib/gateway/upstream.h"

#define FETCH_REDIRECTS_MAX 10
#define STALL_SECONDS 60L /* How long a server may be silent. */

/* What it points to is copied, but for the login and the body. */
struct fetch_request {
	const char *method;
	const struct url *url;
	const struct strv *fields;
	const char *body;
	size_t body_len;

	/* Sent to @url, and across redirects only as long as they stay below its own URL. */
	const struct login *login;
	enum reach reach;
	bool follow;
	bool decompress;
	bool patient; /* The client's own request, to a server that may be silent for long. */
	int timeout_ms; /* For all of it. 0: none. */
};

struct fetch_reply {
	int status;
	struct strv fields;
	int64_t length; /* -1 when it is not known. */
	struct url url; /* After redirects. */
	const char *error; /* Once it is done: why the reply is not whole, or NULL. */
	bool final; /* Asking again would end in the same error. */
};

enum fetch_flow {
	FETCH_TAKEN,
	FETCH_WAIT, /* The same bytes are offered again after fetch_resume(). */
	FETCH_STOP,
};

struct fetch_handler {
	/* Must not free or resume any fetch. */
	enum fetch_flow (*data)(void *context, const struct fetch_reply *reply, const char *bytes,
				size_t len);
	void (*done)(void *context, const struct fetch_reply *reply);
};

/* Calls nothing before it returns. */
struct fetch *fetch_start(struct gateway *gateway, const struct fetch_request *request,
			  const struct fetch_handler *handler, void *context);
void fetch_resume(struct fetch *fetch);

/* Also stops one that is under way. NULL is fine. */
void fetch_free(struct fetch *fetch);
