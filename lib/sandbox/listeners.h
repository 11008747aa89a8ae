/* The TCP servers of a network namespace, as the kernel lists them. */
#pragma once

#include <sys/types.h>

#include "lib/sandbox/socket_address.h"

struct listener {
	struct socket_address address;
	bool only_v6;
	ino_t inode;
};

struct listeners {
	struct listener *items;
	size_t len;
};

/*
 * Fill @list through the NETLINK_SOCK_DIAG socket @diag, or for -1 with this process's own
 * namespace. Returns -1, with errno set and @list empty, if the kernel does not tell.
 */
int listeners_list(int diag, struct listeners *list);

/* Whether @listener may get a connection that is made to the loopback address @to. */
bool listener_answers(const struct listener *listener, const struct socket_address *to);

/* Whether any in this process's namespace may. */
bool listeners_any_answers(const struct socket_address *to);

void listeners_clear(struct listeners *list);
