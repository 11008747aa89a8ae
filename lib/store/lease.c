#include "lib/store/lease.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#define FOLDER_FLAGS (O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)

/* A sweep may have taken the folder away between our opening it and getting the lock. */
static bool still_named(int dir, const char *name, int fd)
{
	struct stat named, opened;

	return fstatat(dir, name, &named, AT_SYMLINK_NOFOLLOW) == 0 && fstat(fd, &opened) == 0 &&
	       named.st_ino == opened.st_ino && named.st_dev == opened.st_dev;
}

int lease_take(int dir, const char *name, struct error *err)
{
	for (;;) {
		autoclose int fd = openat(dir, name, FOLDER_FLAGS);

		if (fd < 0 && errno == ENOENT) {
			if (mkdirat(dir, name, 0700) < 0 && errno != EEXIST)
				return error_errno(err, "make %s", name);
			continue;
		}
		if (fd < 0 || flock(fd, LOCK_SH) < 0)
			return error_errno(err, "open %s", name);
		if (still_named(dir, name, fd))
			return take_fd(&fd);
	}
}

int lease_seize(int dir, const char *name)
{
	autoclose int fd = openat(dir, name, FOLDER_FLAGS);

	/* Contained code can take the permissions off a folder that it was given. */
	if (fd < 0 && errno == EACCES && fchmodat(dir, name, 0700, AT_SYMLINK_NOFOLLOW) == 0)
		fd = openat(dir, name, FOLDER_FLAGS);
	if (fd < 0 || flock(fd, LOCK_EX | LOCK_NB) < 0 || !still_named(dir, name, fd))
		return -1;
	return take_fd(&fd);
}
