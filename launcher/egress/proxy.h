/* How programs in a sandbox find the gateway, and come to trust it. */
#pragma once

#include <netinet/in.h>

#include "launcher/plan.h"

/* Add the socket of the gateway as a proxy, and the variables that name it and its CA. */
void proxy_plan(struct sandbox_plan *sandbox, const struct job *job);

/* Add the files of those CA variables: @authority, with the CAs of @spec and of the system. */
void proxy_trust(struct sandbox_plan *sandbox, const char *authority,
		 const struct gateway_spec *spec, struct notices *notices);

/* Add sockets for clients that bypass a proxy: a name server, and @spec's hosts on loopback. */
void proxy_plan_bypass(struct sandbox_plan *sandbox, const struct gateway_spec *spec);

/* After that, for a script that may reach @hosts too: patterns with ports, as in allow_hosts. */
void proxy_plan_hosts(struct sandbox_plan *sandbox, const struct strv *hosts);

/* The "HOST:PORT" of @spec or @more that @address leads to; NULL for the proxy and the name server.
 */
char *proxy_socket_host(const struct gateway_spec *spec, const struct strv *more,
			const struct sockaddr_in *address);

/* After proxy_plan(), for a sandbox with no other socket: send everything to the proxy. */
void proxy_plan_only(struct sandbox_plan *sandbox);
