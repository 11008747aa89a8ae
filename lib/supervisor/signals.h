/* Making the supervisor take signals, stop and die as the command does. */
#pragma once

#include "lib/supervisor/sandbox_private.h"

/* Block the signals that go to the command, and note in @setup what the caller had. */
void signals_hold(struct setup *setup);
void signals_release(const struct setup *setup);

/* A descriptor that delivers those signals, or -1. */
int signals_open(void);

/* Pass on all that @fd has. */
void signals_pass(const struct sandbox *sandbox, int fd);

/* Stop for as long as the command is stopped. */
void signals_follow_stop(const struct sandbox *sandbox);

/* Whether this process's group has the terminal. */
bool signals_in_foreground(void);

/* Take the terminal back, if a group inside took it and has died with it. */
void signals_reclaim_terminal(void);
