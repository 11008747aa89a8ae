/*
 * A gateway process as its supervisor holds it. Nothing here needs the gateway's libraries.
 * Each message, either way, is one JSON object with a "type", and at most one descriptor.
 */
#pragma once

#include <sys/types.h>

#include "lib/base/notice.h"
#include "lib/gateway_api/gateway_spec.h"

#define MESSAGE_MAX 65536

/* 127.78.0.0: the addresses that names get inside the sandbox are numbered from here. */
#define RESOLVER_BASE 0x7f4e0000U

/* The descriptors that the gateway starts with. */
enum { LINK_SOCKET = 3, LINK_SPEC, LINK_AUTHORITY };

/* The zero value is one that has not been started. */
struct gateway_link {
	pid_t pid;
	int socket;
};

/* The gateway's program. The caller frees it. */
char *gateway_program(void);

/* Start a gateway. @authority is the open file of its CA, or -1 for one that gets no
 * gateway_sockets. */
MUST_CHECK int gateway_link_start(struct gateway_link *link, const struct gateway_spec *spec,
				  int authority, struct error *err);

/* Send the object @message as one of @type, with @fd unless it is -1. Takes @message only. */
void gateway_link_send(struct gateway_link *link, const char *type, cJSON *message, int fd);

/* Say that the command has ended. The gateway sends its last messages, and one of type "end". */
void gateway_link_hang_up(struct gateway_link *link);

/* Kill it if it still runs, and return its wait status. @link is as new afterwards. */
int gateway_link_close(struct gateway_link *link);

/* The object @message as one of @type, ready to send. Takes @message; the caller frees the text. */
char *message_format(const char *type, cJSON *message);

/* The next message, or NULL when there are no more. *@fd is its descriptor, or -1. */
cJSON *message_receive(int socket, int *fd);

/* If @message is of the type "notice", add it to @notices and return true. */
bool message_notice(const cJSON *message, struct notices *notices);

/* A file in memory that holds @text, or -1 with errno set. */
int message_file(const char *text);
