#include "lib/sandbox/socket_address.h"

#include <arpa/inet.h>
#include <errno.h>
#include <string.h>

const char *const localhost_addresses[2] = { "127.0.0.1", "::1" };

struct socket_address address_of(const char *text, uint16_t port)
{
	bool v6 = strchr(text, ':');
	struct socket_address address = { .storage.ss_family = v6 ? AF_INET6 : AF_INET,
					  .len = v6 ? sizeof(address.v6) : sizeof(address.v4) };

	inet_pton(address.any.sa_family, text,
		  v6 ? (void *)&address.v6.sin6_addr : (void *)&address.v4.sin_addr);
	address_set_port(&address, port);
	return address;
}

/* Both families keep the port in the same place. */
uint16_t address_port(const struct socket_address *address)
{
	return ntohs(address->v4.sin_port);
}

void address_set_port(struct socket_address *address, uint16_t port)
{
	address->v4.sin_port = htons(port);
}

struct in6_addr address_ip(const struct socket_address *address)
{
	if (address->any.sa_family == AF_INET6)
		return address->v6.sin6_addr;
	if (address->any.sa_family != AF_INET)
		return (struct in6_addr){ .s6_addr = { 0xff } };
	return (struct in6_addr){ .s6_addr32 = { 0, 0, htonl(0xffff),
						 address->v4.sin_addr.s_addr } };
}

bool address_eq(const struct socket_address *a, const struct socket_address *b)
{
	struct in6_addr one = address_ip(a), other = address_ip(b);

	return address_port(a) == address_port(b) && IN6_ARE_ADDR_EQUAL(&one, &other);
}

bool address_is_wildcard(const struct socket_address *address)
{
	struct in6_addr ip = address_ip(address);

	return IN6_IS_ADDR_UNSPECIFIED(&ip) || (IN6_IS_ADDR_V4MAPPED(&ip) && !ip.s6_addr32[3]);
}

bool address_is_localhost(const struct socket_address *address)
{
	struct in6_addr ip = address_ip(address);

	return address_is_wildcard(address) || IN6_IS_ADDR_LOOPBACK(&ip) ||
	       (IN6_IS_ADDR_V4MAPPED(&ip) && ntohl(ip.s6_addr32[3]) == INADDR_LOOPBACK);
}

bool address_is_loopback(const struct socket_address *address)
{
	struct in6_addr ip = address_ip(address);

	return address_is_localhost(address) ||
	       (IN6_IS_ADDR_V4MAPPED(&ip) && ip.s6_addr[12] == IN_LOOPBACKNET);
}

int loopback_connect(int fd, const struct socket_address *to)
{
	if (connect(fd, &to->any, to->len) == 0)
		return 0;
	/* The answer has come by the time that the first call returns, and the second tells it. */
	if (errno == EINPROGRESS && (connect(fd, &to->any, to->len) == 0 || errno == EALREADY))
		return 0;
	return -1;
}
