/*
 * The copy of a global folder that installs work in. It is kept between them, so that each copies
 * only what differs, in and out. A file counts as unchanged by its inode and its ctime, which no
 * program can set.
 */
#pragma once

#include "launcher/delivery/mirror.h"
#include "lib/base/buf.h"
#include "lib/base/notice.h"

struct replica {
	char *store; /* The real folder. NULL until it is locked. */
	int slot, lock;
	struct buf pairs; /* Of a real file and its copy that were equal. */
	bool lent;
};

/* Wait until no other install is changing @store. If that takes a wait, say so first. */
MUST_CHECK int replica_lock(struct replica *replica, const char *store, struct notices *notices,
			    struct error *err);

/* Put a true copy of the store into @mirror. */
MUST_CHECK int replica_lend(struct replica *replica, const struct mirror *mirror,
			    struct error *err);

/* Add the outermost real paths that differ in @mirror, and those that it no longer has. */
MUST_CHECK int replica_compare(const struct replica *replica, const struct mirror *mirror,
			       struct strv *replaced, struct strv *removed, struct error *err);

/* Take the copy back from @mirror, now that the paths @delivered are equal again, and unlock. */
void replica_return(struct replica *replica, const struct mirror *mirror,
		    const struct strv *delivered);
