/* While the command runs: keep its journals fresh, and hide each secret that is saved meanwhile. */
#pragma once

#include "launcher/stage.h"
#include "lib/project/baseline.h"
#include "lib/store/journal.h"

/* One writable project. */
struct guarded_project {
	struct baseline before;
	struct journal journal;
};

struct secret_watch {
	struct run *run;
	struct guarded_project
		*projects; /* One for each of the plan's inventories that was reached. */
	size_t count;
	int timer;
	int changes;
	unsigned ticks;
	struct strv folders; /* By watch descriptor, less one. */
};

MUST_CHECK int secret_watch_start(struct secret_watch *watch, struct error *err);

/* Release all but the projects. */
void secret_watch_stop(struct secret_watch *watch);
