/* Init: the command's parent, in both tiers. It reaps, and acts inside for the supervisor. */
#pragma once

#include "lib/sandbox/channel.h"
#include "lib/sandbox/setup.h"

/* Take @setup's standard streams, and close every other descriptor but its channels. */
void init_close_inherited(const struct setup *setup);

/* Tell the supervisor why there is no sandbox, and end. */
_Noreturn void init_fail(const struct setup *setup, enum packet_type word,
			 const struct error *cause);

/* Start the command, held, and serve until it ends. @home, or -1, goes to the supervisor. */
_Noreturn void init_run(const struct setup *setup, int home);
