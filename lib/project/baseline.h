/* What a project's marked files held at one moment, in a form that can be stored. */
#pragma once

#include <time.h>

#include "lib/base/buf.h"
#include "lib/project/inventory.h"

/* A marked path, or a file in a marked folder. */
struct baseline_file {
	char *path;
	const struct mark_rule *rule;
	size_t mark_len; /* How much of the path is the mark's. */
	bool reached;
	mode_t mode; /* 0: nothing was there. */
	ino_t inode;
	time_t changed;
	bool whole; /* Else @bytes is only a stamp of its size and time. */
	struct buf bytes; /* A link's are its text. */
};

/* What the run that follows may do, and so how its changes are judged. */
enum baseline_flags {
	BASELINE_WRITABLE = 1, /* The sandbox cannot protect the marks, so their bytes are kept. */
	BASELINE_SCAFFOLDS = 2,
	BASELINE_SETS_UP = 4, /* It is meant to write a manager's plugins and settings. */
	BASELINE_MAY_SERVE = 8, /* It may run for long, beside the user. */
};

struct baseline {
	char *root;
	char *command;
	unsigned flags;
	unsigned last_held; /* The number of the newest file in quarantine. */
	struct baseline_file *files; /* Sorted by path. */
	size_t count;
	struct strv filled; /* The inventory's, for a run that scaffolds. */
	struct strv granted; /* Paths, below the root, that the user made writable. */
};

/* Record @inventory's marks in @baseline, whose other members are set. */
MUST_CHECK int baseline_take(struct baseline *baseline, const struct inventory *inventory,
			     struct error *err);

const struct baseline_file *baseline_find(const struct baseline *baseline, const char *path);

/* Make @file again below the folder @root, where nothing may have its name. */
MUST_CHECK int baseline_put_back(int root, const struct baseline_file *file, struct error *err);

void baseline_store(const struct baseline *baseline, struct buf *out);

/* Fill the empty @baseline from what baseline_store() made. */
MUST_CHECK int baseline_load(struct baseline *baseline, const struct buf *stored,
			     const struct file_rules *rules, struct error *err);

void baseline_clear(struct baseline *baseline);
