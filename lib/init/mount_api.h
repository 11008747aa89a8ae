/* Mounting by descriptor, so that no path is looked up twice. A tree is a mount, open. */
#pragma once

#include "lib/base/error.h"

/* The kernel's MOUNT_ATTR_ flags, and the sets of them that nvx uses. */
enum {
	MOUNT_API_RDONLY = 1,
	MOUNT_API_NOSUID = 2,
	MOUNT_API_NODEV = 4,
	MOUNT_API_NOEXEC = 8,
	MOUNT_API_WRITE = MOUNT_API_NOSUID | MOUNT_API_NODEV,
	MOUNT_API_READ = MOUNT_API_WRITE | MOUNT_API_RDONLY,
	MOUNT_API_DEVICE =
		MOUNT_API_NOSUID | MOUNT_API_RDONLY, /* The device itself stays writable. */
};

/* A detached tree with a new file system. @options holds names and values in turn, or is NULL. */
MUST_CHECK int mount_api_new(const char *type, const char *const *options, unsigned flags,
			     struct error *err);

/* A detached copy of @source and the mounts below it. */
MUST_CHECK int mount_api_copy(int source, unsigned flags, struct error *err);

MUST_CHECK int mount_api_attach(int tree, int point, struct error *err);

/* Make @tree read-only, but not the mounts below it. */
MUST_CHECK int mount_api_seal(int tree, struct error *err);

bool mount_api_is_dir(int fd);
