/* A connection from the sandbox: its requests, one at a time, and the replies to them. */
#pragma once

#include <event2/bufferevent.h>

#include "lib/base/url.h"
#include "lib/gateway/http.h"
#include "lib/gateway/scopes.h"

#define CLIENTS_MAX 1024
#define CLIENT_IDLE_SECONDS 300

/* With this much unsent, a reply's source waits. */
#define CLIENT_QUEUE_MAX (128 << 10)

enum client_state {
	CLIENT_READING,
	CLIENT_ROUTING,
	CLIENT_GREETING, /* Its first byte will tell whether it speaks TLS. */
	CLIENT_ANSWERING,
	CLIENT_ANSWERED,
	CLIENT_CLOSING,
};

struct client {
	struct gateway *gateway;
	struct scope *scope;
	struct scope_member member;
	struct bufferevent *stream;
	enum client_state state;
	struct event *step; /* Whatever is freed is freed from here, with nothing else under way. */
	struct event *greeting;

	bool bound; /* To one host, by CONNECT or by the socket that it came through. */
	struct host host;
	bool tls;
	bool anonymous; /* Its CONNECT did not say whether it is the manager. */
	bool hung_up; /* It will send no more. */

	struct http_request request;
	size_t held; /* For the request's body. See gateway_hold(). */
	struct url url;
	struct discovery *discovery;
	struct exchange *exchange;
	bool continued;
	bool chunked; /* The reply. */
};

/* Takes @fd. It leads to @host alone, or for NULL speaks to a proxy. */
void client_accept(struct scope *scope, int fd, const struct host *host);
