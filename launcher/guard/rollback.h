/* After a run: set aside what it planted, put back what it changed, and say so. */
#pragma once

#include "lib/project/baseline.h"
#include "lib/store/journal.h"
#include "shims/job.h"

/* A tool that has run for this long is taken for a server, with the user at work beside it. */
#define LONG_RUN_SECONDS 30

/* Check the changes of the run that @before was taken for, and end its @journal. */
void rollback_run(const struct baseline *before, struct journal *journal,
		  const char *dir_cache_path, struct job *job);

/* The same for each run whose nvx was killed. Reports at once. With none, it is one failed look. */
void rollback_abandoned(void);

/* Move @name in @dir to quarantine, and report it as @origin, which @what ("is new"). */
bool rollback_set_aside(int dir, const char *name, const char *origin, const char *command,
			const char *what, struct notices *notices);
