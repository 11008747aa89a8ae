/*
 * Answers the calls that the filter holds back. It runs in init.
 *
 * A thread can change a call's memory and descriptors after the broker has looked at them. So a
 * call goes on only if it is harmless whatever they hold; any other is made by the broker itself.
 */
#pragma once

#include "lib/base/error.h"
#include "lib/sandbox/setup.h"

struct broker {
	const struct setup *setup;
	int listener; /* The filter's, or -1. */
	int ruleset; /* The command's, or -1. */

	/* The servers that were started inside. */
	struct unix_server *unix_servers;
	size_t unix_server_count;
	ino_t *tcp_servers;
	size_t tcp_server_count;
};

/* Fail if the sandbox depends on the broker, and the host keeps it from reading @command. */
MUST_CHECK int broker_check(const struct broker *broker, pid_t command, struct error *err);

/* Answer one call. The listener must be readable, and the events must have room. */
void broker_serve(struct broker *broker);

/* Let the call @id, which waited for the supervisor, go on. */
void broker_resume(const struct broker *broker, uint64_t id);
