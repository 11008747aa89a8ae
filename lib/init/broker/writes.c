/*
 * Writes that the plan forbids are told to the supervisor, so that they can be named. The kernel
 * refuses them, whatever a thread does to the path meanwhile. There is one exception: Landlock
 * cannot hold a part of a writable folder, so there the broker's refusal is all there is.
 */
#include <errno.h>
#include <fcntl.h>
#include <seccomp.h>
#include <stdio.h>

#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "lib/init/broker/handlers.h"
#include "lib/sandbox/channel.h"

#define CWD (-1)

/* A call with two paths has two rows. */
static const struct write_row {
	int number;
	int dir, path; /* Arguments, by index. */
	enum denial_kind kind;
	bool follows;
	int flags; /* The argument that has those of open(), or 0. */
} rows[] = {
	{ SCMP_SYS(openat), 0, 1, DENIED_FILE, true, .flags = 2 },
	{ SCMP_SYS(open), CWD, 0, DENIED_FILE, true, .flags = 1 },
	{ SCMP_SYS(creat), CWD, 0, DENIED_FILE, .follows = true },
	{ SCMP_SYS(truncate), CWD, 0, DENIED_CHANGE, .follows = true },
	{ SCMP_SYS(chmod), CWD, 0, DENIED_CHANGE, .follows = true },
	{ SCMP_SYS(fchmodat), 0, 1, DENIED_CHANGE, .follows = true },
	{ SCMP_SYS(mkdir), CWD, 0, .kind = DENIED_FOLDER },
	{ SCMP_SYS(mkdirat), 0, 1, .kind = DENIED_FOLDER },
	{ SCMP_SYS(mknod), CWD, 0, .kind = DENIED_FILE },
	{ SCMP_SYS(mknodat), 0, 1, .kind = DENIED_FILE },
	{ SCMP_SYS(link), CWD, 1, .kind = DENIED_FILE },
	{ SCMP_SYS(linkat), 2, 3, .kind = DENIED_FILE },
	{ SCMP_SYS(symlink), CWD, 1, .kind = DENIED_FILE },
	{ SCMP_SYS(symlinkat), 1, 2, .kind = DENIED_FILE },
	{ SCMP_SYS(unlink), CWD, 0, .kind = DENIED_CHANGE },
	{ SCMP_SYS(unlinkat), 0, 1, .kind = DENIED_CHANGE },
	{ SCMP_SYS(rmdir), CWD, 0, .kind = DENIED_CHANGE },
	{ SCMP_SYS(rename), CWD, 0, .kind = DENIED_CHANGE },
	{ SCMP_SYS(rename), CWD, 1, .kind = DENIED_FILE },
	{ SCMP_SYS(renameat), 0, 1, .kind = DENIED_CHANGE },
	{ SCMP_SYS(renameat), 2, 3, .kind = DENIED_FILE },
	{ SCMP_SYS(renameat2), 0, 1, .kind = DENIED_CHANGE },
	{ SCMP_SYS(renameat2), 2, 3, .kind = DENIED_FILE },
};

/* Devices, and other names for descriptors. Python's byte code is only a cache. */
static const char *const unnamed[] = { "/dev/*", "/proc/*", "/sys/*", "*/__pycache__*", NULL };

/* The real place of @path, of which the end need not exist. NULL if it has none. */
static char *resolve(const struct call *call, int dir, const char *path, bool follows)
{
	autofree char *known = xstrdup(path);
	size_t len = strlen(known);
	autoclose int fd = follows ? call_open_path(call, dir, known) : -1;
	char real[PATH_MAX] = "";

	while (fd < 0 && len) {
		while (len > 1 && known[len - 1] == '/')
			len--;
		do
			known[--len] = '\0';
		while (len && known[len - 1] != '/');
		fd = call_open_path(call, dir, len ? known : ".");
	}
	autofree char *handle = xasprintf("/proc/self/fd/%d", fd);

	if (readlink(handle, real, sizeof(real) - 1) < 0 || *real != '/')
		return NULL;
	return path_absolute(real, path + len);
}

static bool lies_in_writable(const struct sandbox_plan *plan, const char *path)
{
	array_each(mount, plan->mounts, plan->mount_count)
		if (mount_writes_host(mount) && path_within(path, mount->target))
			return true;
	return false;
}

static int check(const struct call *call, const struct write_row *row)
{
	const struct sandbox_plan *plan = call->broker->setup->plan;
	int dir = row->dir == CWD ? AT_FDCWD : call_int(call, row->dir);
	struct packet packet = { SAY_REFUSED, .detail = row->kind };
	char given[PATH_MAX];

	if (call_path(call, row->path, given) < 0)
		return CALL_PROCEED;
	autofree char *path = resolve(call, dir, given, row->follows);

	if (!path || mount_is_writable(sandbox_plan_find(plan, path)) ||
	    (row->kind == DENIED_FOLDER && access(path, F_OK) == 0))
		return CALL_PROCEED;
	if (row->flags && !(call_int(call, row->flags) & O_CREAT))
		packet.detail = DENIED_CHANGE;
	snprintf(packet.text, PACKET_TEXT_MAX, "%s", path);
	if (path_within(path, "/dev/shm") ||
	    !(str_matches(given, unnamed) || str_matches(path, unnamed)))
		channel_send(INIT_EVENTS, &packet, -1);
	return lies_in_writable(plan, path) ? -EACCES : CALL_PROCEED;
}

bool writes_include(const struct call *call)
{
	array_each(row, rows, ARRAY_LEN(rows))
		if (row->number == call->held.data.nr)
			return true;
	return false;
}

int writes_check(const struct call *call)
{
	int result = CALL_PROCEED;

	array_each(row, rows, ARRAY_LEN(rows))
		if (row->number == call->held.data.nr && check(call, row) < 0)
			result = -EACCES;
	return result;
}
