/* What crosses between the sandbox's network and the host's: doors, and relayed ports. */
#pragma once

#include "lib/sandbox/state.h"

/* Open the plan's doors and ports, and watch them. */
struct ports *ports_open(struct sandbox *sandbox, struct error *err);

/* Hand @fd, which it takes, to whoever stands behind the plan's door number @index. */
void ports_knock(const struct sandbox *sandbox, size_t index, int fd);

/* Follow the servers that have started and ended since the last call. */
void ports_refresh(struct ports *ports);

/* Deliver what is still on its way, and close everything. Takes NULL. */
void ports_close(struct ports *ports);
