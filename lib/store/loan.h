/*
 * Hard links cannot cross mounts. So a cache that a tool links from is moved out of its slot and
 * into the project for as long as any install runs there, and back by the last one to end.
 */
#pragma once

#include "lib/base/error.h"

/* In the project. Git is told to skip it, and other tools skip what lies in LOAN_CONTENTS. */
#define LOAN_HOME "data/lent" /* In the slot, while it is not lent. */
#define LOAN_FOLDER ".nvx-cache"
#define LOAN_CONTENTS LOAN_FOLDER "/node_modules"

/* The zero value holds nothing. */
struct loan {
	bool held;
	int users; /* Open, with a shared lock, while it is held. */
};

/*
 * Have the cache of @slot in the project at @root. Fails with EXDEV across file systems, and with
 * EEXIST when the project has a LOAN_FOLDER that nvx did not put there.
 */
MUST_CHECK int loan_take(struct loan *loan, int slot, const char *root, struct error *err);

/* Let go of @loan, if it is held. The cache returns unless it is in use, also after a killed run.
 */
void loan_return(struct loan *loan, int slot, const char *root);

/* Whether the cache of @slot is in its project. */
bool loan_is_out(int slot);
