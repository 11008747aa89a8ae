/* Mounting by descriptor, so that no path is looked up twice. A tree is a mount, open. */
#pragma once

#include "lib/base/error.h"

/* The kernel's MOUNT_ATTR_ flags, and the sets of them that nvx uses. */
enum {
	GRAFT_RDONLY = 1,
	GRAFT_NOSUID = 2,
	GRAFT_NODEV = 4,
	GRAFT_NOEXEC = 8,
	GRAFT_WRITE = GRAFT_NOSUID | GRAFT_NODEV,
	GRAFT_READ = GRAFT_WRITE | GRAFT_RDONLY,
	GRAFT_DEVICE = GRAFT_NOSUID | GRAFT_RDONLY, /* The device itself stays writable. */
};

/* A detached tree with a new file system. @options holds names and values in turn, or is NULL. */
MUST_CHECK int graft_new(const char *type, const char *const *options, unsigned flags,
			 struct error *err);

/* A detached copy of @source and the mounts below it. */
MUST_CHECK int graft_copy(int source, unsigned flags, struct error *err);

MUST_CHECK int graft_attach(int tree, int point, struct error *err);

/* Make @tree read-only, but not the mounts below it. */
MUST_CHECK int graft_seal(int tree, struct error *err);

bool graft_is_dir(int fd);
