/* Which addresses a host may lead to, and whether the way there is the user's proxy. Pure. */
#pragma once

#include <sys/socket.h>

#include "lib/base/host.h"

/* Each takes in the ones before it. */
enum reach {
	REACH_PUBLIC,
	REACH_PRIVATE,
	REACH_ANY, /* Loopback, link-local, and where clouds keep a machine's credentials. */
};

/* The least reach that takes in @address. */
enum reach address_reach(const struct sockaddr *address);

/* The same for a host that is an address or "localhost"; REACH_PUBLIC for any other name. */
enum reach address_host_reach(const struct host *host);

/* Whether @no_proxy, a list of suffixes, addresses and CIDR blocks or NULL, covers @host. */
bool address_skips_proxy(const char *no_proxy, const struct host *host);
