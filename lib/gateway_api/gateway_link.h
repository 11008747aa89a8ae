/* A gateway process as its supervisor holds it. Nothing here needs the gateway's libraries. */
#pragma once

#include <sys/types.h>

#include "lib/gateway_api/messages.h"

/* The descriptors that the gateway starts with. */
enum { LINK_SOCKET = 3, LINK_SPEC, LINK_AUTHORITY };

/* The zero value is one that has not been started. */
struct gateway_link {
	pid_t pid;
	int socket;
};

/* Start a gateway. @authority is the open file of its CA, or -1 for one that gets no sockets. */
MUST_CHECK int gateway_link_start(struct gateway_link *link, const struct gateway_spec *spec,
				  int authority, struct error *err);

/* Send @message, with @fd unless it is -1. */
void gateway_link_send(struct gateway_link *link, const struct message *message, int fd);

/* Say that the command has ended. The gateway sends its last messages, and MESSAGE_END. */
void gateway_link_hang_up(struct gateway_link *link);

/* Kill it if it still runs, and return its wait status. @link is as new afterwards. */
int gateway_link_close(struct gateway_link *link);
