/* While the command runs: keep its journals fresh, and hide each secret that is saved meanwhile. */
#pragma once

#include "launcher/stage.h"
#include "lib/project/baseline.h"
#include "lib/store/journal.h"

/* One writable project. */
struct ward {
	struct baseline before;
	struct journal journal;
};

struct watch {
	struct run *run;
	struct ward *wards; /* One for each of the plan's surveys that was reached. */
	size_t count;
	int timer;
	int changes;
	unsigned ticks;
	struct strv folders; /* By watch descriptor, less one. */
};

MUST_CHECK int watch_start(struct watch *watch, struct error *err);

/* Release all but the wards. */
void watch_stop(struct watch *watch);
