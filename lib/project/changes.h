/* What a run did to a project's marked files, and which of it must not stay. Pure. */
#pragma once

#include "lib/project/baseline.h"

/* It points into the two baselines. */
struct change {
	const char *path;
	const struct baseline_file *before; /* NULL for a new file. */
	const struct baseline_file *after; /* NULL for one that is gone. */
	bool undo; /* Else it is only worth a report. */
	char *keys; /* The settings that are new in it, joined by commas; or NULL. */
	bool lost; /* None is new, and @keys are those that are gone. */
};

struct changes {
	struct change *items; /* A folder comes before what is in it. */
	size_t len;
};

void changes_find(struct changes *changes, const struct baseline *before,
		  const struct baseline *after);

void changes_clear(struct changes *changes);
