/* One message, with at most one descriptor, over a SOCK_SEQPACKET socket. Errors are in errno. */
#pragma once

#include <sys/types.h>

#include "lib/base/defs.h"

/* @fd is -1 for none, and stays the caller's. Returns 0 or -1, and raises no SIGPIPE. */
int fdpass_send(int socket, const void *bytes, size_t len, int fd);

/* Returns the length, 0 at the end, or -1 (EMSGSIZE if it does not fit). *@fd is -1 for none. */
ssize_t fdpass_receive(int socket, void *bytes, size_t size, int *fd);
