/* Socket addresses, and connections on a loopback interface. */
#pragma once

#include <netinet/in.h>
#include <sys/un.h>

#include "lib/base/defs.h"

/* Below, an IPv4 address and its IPv6 form (::ffff:a.b.c.d) are the same address. */
struct socket_address {
	union {
		struct sockaddr any;
		struct sockaddr_in v4;
		struct sockaddr_in6 v6;
		struct sockaddr_un local;
		struct sockaddr_storage storage;
	};
	socklen_t len;
};

/* What "localhost" means, as text for address_of(). */
extern const char *const localhost_addresses[2];

/* From the trusted @text, IPv4 or IPv6. */
struct socket_address address_of(const char *text, uint16_t port);

uint16_t address_port(const struct socket_address *address);
void address_set_port(struct socket_address *address, uint16_t port);

/* In IPv6 form. For another family, a multicast address, which no question below is true of. */
struct in6_addr address_ip(const struct socket_address *address);

bool address_eq(const struct socket_address *a, const struct socket_address *b);

/* 0.0.0.0 or ::. To connect there is to connect to localhost. */
bool address_is_wildcard(const struct socket_address *address);

/* 127.0.0.1, ::1, or a wildcard. */
bool address_is_localhost(const struct socket_address *address);

/* The same, or the rest of 127.0.0.0/8. */
bool address_is_loopback(const struct socket_address *address);

/* Connect the non-blocking @fd without waiting. A refusal is seen; a full backlog is no failure. */
int loopback_connect(int fd, const struct socket_address *to);
