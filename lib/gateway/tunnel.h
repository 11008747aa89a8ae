/* A plain tunnel to a host that the user allowed. */
#pragma once

#include <event2/bufferevent.h>

#include "lib/base/host.h"
#include "lib/gateway/scopes.h"

#define TUNNEL_IDLE_SECONDS 3600L
#define TUNNEL_ESTABLISHED "HTTP/1.1 200 Connection established\r\n\r\n"

/* Takes @inside, which counts as a client. If it @asked by CONNECT, it is told how that went. */
void tunnel_start(struct scope *scope, struct bufferevent *inside, const struct host *host,
		  bool asked);
