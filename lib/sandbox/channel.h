/*
 * Messages between the supervisor, init and the held command. Contained code holds no end of those
 * channels, only of the one in script_request.h.
 */
#pragma once

#include <limits.h>
#include <netinet/in.h>

#include "lib/base/error.h"

enum packet_type {
	/* Requests of the supervisor. Those marked "?" get SAY_DONE or SAY_FAILED. */
	ASK_START,
	ASK_SIGNAL, /* Pass on the signal @value; @detail: the terminal sent it to the group. */
	ASK_STOPPED, /* ? Answered with the signal that holds the command stopped, or 0. */
	ASK_SOCKET, /* ? A socket of the domain @value, type @detail and protocol @id. */
	ASK_HIDE, /* ? The file @text. */
	ASK_ROOT, /* ? The root folder, open. */
	ASK_COPY, /* ? A detached mount of the path @text, writable if @value. */
	ASK_RESUME, /* Let the call @id go on. */

	/* Requests of a script's client, which also sends ASK_SIGNAL. */
	ASK_STREAM, /* With its descriptor @value. */
	ASK_SCRIPT, /* With the file of its request, whose command has @value words. */

	SAY_DONE,
	SAY_FAILED, /* @text, with the errno @value and the exit status @detail. */
	SAY_DENIED, /* The same, from a step that the host forbids whatever the plan is. */

	/* What init tells unasked. */
	SAY_READY, /* With the home. @value: whether calls are supervised. */
	SAY_STOPPED,
	SAY_CONNECTION, /* With a connection to the gateway socket number @value. */
	SAY_PORTS, /* The call @id waits until the ports are up to date. */
	SAY_SCRIPT, /* With the channel of a script's client. */
	SAY_REFUSED, /* A call of the enum denial_kind @detail, on @text and the port @value. */
	SAY_ENDED, /* Nothing is left, and the command ended with the wait status @value. */
};

enum denial_kind {
	DENIED_CHANGE, /* Of a file that must exist for the call to succeed. */
	DENIED_FILE, /* The making of one. */
	DENIED_FOLDER,
	DENIED_CONNECTION, /* To an IP address. */
};

/* As much of a packet's text as is sure to be received. */
#define PACKET_TEXT_MAX (PATH_MAX - sizeof(uint64_t))

struct packet {
	enum packet_type word;
	int value;
	int detail;
	uint64_t id;
	char text[PATH_MAX];
};

MUST_CHECK int channel_open(int *one, int *other, struct error *err);

/* @fd is -1 for none, and stays the caller's. */
int channel_send(int channel, const struct packet *packet, int fd);
int channel_say(int channel, enum packet_type word, int value, int fd);
int channel_fail(int channel, enum packet_type word, const struct error *cause);

/*
 * The next packet, and in *@fd, which may be NULL, its descriptor or -1. Returns -1 for a packet
 * that tells of a failure, and at the end of the channel (EPIPE).
 */
MUST_CHECK int channel_receive(int channel, struct packet *packet, int *fd, struct error *err);

/* Send the request @packet, and replace it with the answer. */
MUST_CHECK int channel_ask(int channel, struct packet *packet, int *fd, struct error *err);
