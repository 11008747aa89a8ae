#include "lib/init/broker/call.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/uio.h>
#include <sys/xattr.h>

#include "lib/base/mem.h"
#include "lib/base/str.h"

#define PROTOCOL_ATTRIBUTE "system.sockprotoname"

static int or_errno(int result)
{
	return result < 0 ? -errno : result;
}

ssize_t call_read(const struct call *call, uint64_t from, void *to, size_t size)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): an address in another process. */
	struct iovec here = { to, size }, there = { (void *)(uintptr_t)from, size };

	return process_vm_readv(call_thread(call), &here, 1, &there, 1, 0);
}

int call_path(const struct call *call, int index, char path[static PATH_MAX])
{
	ssize_t len = call_read(call, call->held.data.args[index], path, PATH_MAX);

	if (len > 0 && memchr(path, '\0', (size_t)len))
		return 0;
	return len == PATH_MAX ? -ENAMETOOLONG : -EFAULT;
}

int call_address(const struct call *call, struct socket_address *address)
{
	socklen_t len = (socklen_t)call_int(call, 2);

	*address = (struct socket_address){ .len = len };
	if (len < sizeof(sa_family_t) || len > sizeof(address->storage))
		return -EINVAL;
	return call_read(call, call->held.data.args[1], &address->storage, len) == len ? 0
										       : -EFAULT;
}

int call_open(const struct call *call, int fd)
{
	autofree char *path = fd == AT_FDCWD ? xasprintf("/proc/%d/cwd", call_thread(call))
					     : xasprintf("/proc/%d/fd/%d", call_thread(call), fd);
	int opened = or_errno(open(path, O_PATH | O_CLOEXEC));

	return opened == -ENOENT ? -EBADF : opened;
}

int call_open_path(const struct call *call, int dir, const char *path)
{
	const char *own = str_after(path, "/proc/self/");
	autofree char *meant = own ? xasprintf("/proc/%d/%s", call_thread(call), own) : NULL;
	autoclose int start = *path == '/' ? -1 : call_open(call, dir);

	if (*path != '/' && start < 0)
		return start;
	return or_errno(openat(start, meant ? meant : path, O_PATH | O_CLOEXEC));
}

bool call_socket_is_like(const struct call *call, int socket)
{
	autofree char *path = xasprintf("/proc/%d/fd/%d", call_thread(call), call_int(call, 0));
	char theirs[32] = "", ours[32] = "";

	return getxattr(path, PROTOCOL_ATTRIBUTE, theirs, sizeof(theirs) - 1) > 0 &&
	       fgetxattr(socket, PROTOCOL_ATTRIBUTE, ours, sizeof(ours) - 1) > 0 &&
	       str_eq(theirs, ours);
}

/* The number after @label in the caller's file @name under /proc, or -1. */
static int proc_number(const struct call *call, const char *name, const char *label, int base)
{
	autofree char *path = xasprintf("/proc/%d/%s", call_thread(call), name);
	autoclose int fd = open(path, O_RDONLY | O_CLOEXEC);
	char text[512] = "";
	const char *at =
		fd >= 0 && read(fd, text, sizeof(text) - 1) > 0 ? strstr(text, label) : NULL;

	return at ? (int)strtol(at + strlen(label), NULL, base) : -1;
}

static int add(const struct call *call, int fd, int flags, int place)
{
	struct notify_addfd request = {
		.id = call->held.id,
		.flags = place < 0 ? 0 : NOTIFY_ADDFD_SETFD,
		.srcfd = (uint32_t)fd,
		.newfd = place < 0 ? 0 : (uint32_t)place,
		.newfd_flags = flags & O_CLOEXEC,
	};

	if (fcntl(fd, F_SETFL, flags & O_NONBLOCK) < 0)
		return -errno;
	return or_errno(ioctl(call->broker->listener, NOTIFY_ADDFD, &request));
}

int call_give(const struct call *call, int fd, int flags)
{
	return add(call, fd, flags, -1);
}

int call_replace(const struct call *call, int fd)
{
	autofree char *name = xasprintf("fdinfo/%d", call_int(call, 0));
	int flags = proc_number(call, name, "\nflags:", 8);
	int result = flags < 0 ? -EBADF : add(call, fd, flags, call_int(call, 0));

	return result < 0 ? result : 0;
}

int call_borrow(const struct call *call, int fd)
{
	autoclose int process = pidfd_open(proc_number(call, "status", "\nTgid:", 10), 0);

	return or_errno(process < 0 ? -1 : pidfd_getfd(process, fd, 0));
}
