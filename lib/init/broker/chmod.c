/* Landlock does not govern chmod(), so the broker makes it, on what the plan lets be written. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "lib/base/mem.h"
#include "lib/init/broker/handlers.h"

/* Takes @opened, which may be a negative errno. */
static int change(const struct call *call, int opened, int mode)
{
	autoclose int file = opened;

	if (file < 0)
		return file;
	autofree char *handle = xasprintf("/proc/self/fd/%d", file);
	char path[PATH_MAX] = "";
	struct stat st;

	if (readlink(handle, path, sizeof(path) - 1) < 0 || fstat(file, &st) < 0)
		return -errno;
	const struct mount *mount = sandbox_plan_find(call->broker->setup->plan, path);

	if (st.st_nlink > 0 && !(mount && mount_writes_host(mount)))
		return -EPERM;
	return chmod(handle, (mode_t)mode) < 0 ? -errno : 0;
}

/* The path is the argument @index, and the mode follows it. */
static int change_path(const struct call *call, int dir, int index)
{
	char path[PATH_MAX];
	int result = call_path(call, index, path);

	if (result < 0)
		return result;
	return change(call, call_open_path(call, dir, path), call_int(call, index + 1));
}

int mode_of_path(const struct call *call)
{
	return change_path(call, AT_FDCWD, 0);
}

int mode_of_path_at(const struct call *call)
{
	return change_path(call, call_int(call, 0), 1);
}

int mode_of_descriptor(const struct call *call)
{
	int fd = call_int(call, 0);

	return change(call, fd < 0 ? -EBADF : call_open(call, fd), call_int(call, 1));
}
