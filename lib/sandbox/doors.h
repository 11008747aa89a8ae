/* The plan's doors, where the sandbox's traffic goes to the gateway. */
#pragma once

#include "lib/sandbox/state.h"

/* In a network namespace, make each door's socket and wait for its first traffic. */
MUST_CHECK int doors_open(struct sandbox *sandbox, struct error *err);

/* Hand @fd, which it takes, to whoever stands behind the door number @index. */
void doors_knock(const struct sandbox *sandbox, size_t index, int fd);

void doors_close(struct sandbox *sandbox);
