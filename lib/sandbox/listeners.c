#include "lib/sandbox/listeners.h"

#include <errno.h>
#include <linux/inet_diag.h>
#include <linux/rtnetlink.h>
#include <linux/sock_diag.h>
#include <netinet/tcp.h>
#include <string.h>

#include "lib/base/mem.h"

static void add(struct listeners *list, struct nlmsghdr *header)
{
	struct inet_diag_msg *entry = NLMSG_DATA(header);
	struct listener *listener = array_push(list->items, list->len);
	struct socket_address *address = &listener->address;
	bool v6 = entry->idiag_family == AF_INET6;
	int left = (int)NLMSG_PAYLOAD(header, sizeof(*entry));

	*address = address_of(v6 ? "::" : "0.0.0.0", ntohs(entry->id.idiag_sport));
	if (v6)
		memcpy(&address->v6.sin6_addr, entry->id.idiag_src, sizeof(struct in6_addr));
	else
		address->v4.sin_addr.s_addr = entry->id.idiag_src[0];
	listener->inode = entry->idiag_inode;
	for (struct rtattr *more = (struct rtattr *)(entry + 1); RTA_OK(more, left);
	     more = RTA_NEXT(more, left))
		if (more->rta_type == INET_DIAG_SKV6ONLY)
			listener->only_v6 = *(uint8_t *)RTA_DATA(more);
}

static int list_family(int diag, uint8_t family, struct listeners *list)
{
	struct {
		struct nlmsghdr header;
		struct inet_diag_req_v2 body;
	} request = {
		{ sizeof(request), SOCK_DIAG_BY_FAMILY, .nlmsg_flags = NLM_F_REQUEST | NLM_F_DUMP },
		{ family, IPPROTO_TCP, .idiag_states = 1U << TCP_LISTEN },
	};
	struct nlmsghdr reply[512];

	if (send(diag, &request, sizeof(request), 0) < 0)
		return -1;
	for (ssize_t len; (len = recv(diag, reply, sizeof(reply), 0)) > 0;) {
		for (struct nlmsghdr *header = reply; NLMSG_OK(header, len);
		     header = NLMSG_NEXT(header, len)) {
			if (header->nlmsg_type == SOCK_DIAG_BY_FAMILY) {
				add(list, header);
				continue;
			}
			errno = -*(int *)NLMSG_DATA(header);
			return errno ? -1 : 0;
		}
	}
	return -1;
}

int listeners_list(int diag, struct listeners *list)
{
	autoclose int own =
		diag < 0 ? socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_SOCK_DIAG) : -1;
	int fd = diag < 0 ? own : diag;

	if (fd >= 0 && list_family(fd, AF_INET, list) == 0 && list_family(fd, AF_INET6, list) == 0)
		return 0;
	listeners_clear(list);
	return -1;
}

bool listener_answers(const struct listener *listener, const struct socket_address *to)
{
	const struct socket_address *at = &listener->address;
	struct in6_addr here = address_ip(at), there = address_ip(to);
	bool v4 = IN6_IS_ADDR_V4MAPPED(&there);

	if (address_port(at) != address_port(to))
		return false;
	/* Where a wildcard leads depends on the socket, so every server on the port counts. */
	if (address_is_wildcard(to))
		return address_is_localhost(at);
	if (!address_is_wildcard(at))
		return address_eq(at, to);
	return IN6_IS_ADDR_V4MAPPED(&here) ? v4 : !(v4 && listener->only_v6);
}

bool listeners_any_answers(const struct socket_address *to)
{
	autoclear(listeners) all = { 0 };

	listeners_list(-1, &all);
	array_each(listener, all.items, all.len)
		if (listener_answers(listener, to))
			return true;
	return false;
}

void listeners_clear(struct listeners *list)
{
	free(list->items);
	*list = (struct listeners){ 0 };
}
