/* Copying bytes between TCP connections inside and outside. It holds none of them itself. */
#pragma once

#include "lib/base/defs.h"

#define PORT_FORWARD_PAIRS_MAX 400 /* Two descriptors each, of the usual 1024. */

struct port_forward {
	int events; /* An epoll descriptor of the caller's, readable when there is work. */
	struct forwarded_pair *pairs;
	size_t count;
};

/* Takes the two non-blocking sockets. */
void port_forward_add(struct port_forward *relay, int inner, int outer);

/* Do some of the work, waiting for it no longer than @timeout_ms. */
void port_forward_work(struct port_forward *relay, int timeout_ms);

/* Deliver, for a moment, what the inner ends have sent, and close every pair. */
void port_forward_finish(struct port_forward *relay);
