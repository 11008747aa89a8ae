/* Copying bytes between TCP connections inside and outside. It holds none of them itself. */
#pragma once

#include "lib/base/defs.h"

#define RELAY_PAIRS_MAX 400 /* Two descriptors each, of the usual 1024. */

struct relay {
	int events; /* An epoll descriptor of the caller's, readable when there is work. */
	struct pair *pairs;
	size_t count;
};

/* Takes the two non-blocking sockets. */
void relay_add(struct relay *relay, int inner, int outer);

/* Do some of the work, waiting for it no longer than @timeout_ms. */
void relay_work(struct relay *relay, int timeout_ms);

/* Deliver, for a moment, what the inner ends have sent, and close every pair. */
void relay_finish(struct relay *relay);
