/*
 * Hard links cannot cross mounts. So a cache that a tool links from is moved out of its slot and
 * into the project for as long as any install runs there, and back by the last one to end.
 */
#pragma once

#include "lib/base/error.h"

#define LOAN_HOME "data/lent" /* In the slot, while it is not in the project. */

/* In the project. Git is told to skip it, and other tools skip what lies in CACHE_MOVE_CONTENTS. */
#define CACHE_MOVE_FOLDER ".nvx-cache"
#define CACHE_MOVE_CONTENTS CACHE_MOVE_FOLDER "/node_modules"

/* The zero value holds nothing. */
struct cache_move {
	bool held;
	int users; /* Open, with a shared lock, while it is held. */
};

/*
 * Have the cache of @slot in the project at @root. Fails with EXDEV across file systems, and with
 * EEXIST when the project has a CACHE_MOVE_FOLDER that nvx did not put there.
 */
MUST_CHECK int cache_move_take(struct cache_move *cache_move, int slot, const char *root,
			       struct error *err);

/* Let go of @cache_move, if it is held. The cache returns unless it is in use, also after a killed
 * run.
 */
void cache_move_return(struct cache_move *cache_move, int slot, const char *root);

/* Whether the cache of @slot is in its project. */
bool cache_move_is_out(int slot);
