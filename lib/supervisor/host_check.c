#include "lib/supervisor/host_check.h"

#include <string.h>
#include <sys/resource.h>
#include <sys/utsname.h>

#include "lib/supervisor/sandbox.h"

/* With fewer, nvx could not be sure to finish its own work after the command. */
#define OPEN_FILES_MIN 48

/* The gateway has three files open for a download, and a manager may start 64 at once. */
#define OPEN_FILES_AMPLE 256

/* gVisor makes up its release, but always gives this date. */
#define GVISOR_VERSION "Sun Jan 10 15:06:54 PST 2016"

static struct rlimit callers_files;

static int check_kernel(struct error *err)
{
	autoclose int top = kernel_openat2(AT_FDCWD, "/", O_PATH | O_CLOEXEC, 0, 0);
	const char *missing = top < 0			     ? "openat2"
			      : close_range(~0U, ~0U, 0) < 0 ? "close_range"
							     : NULL;
	struct utsname kernel = { 0 };

	uname(&kernel);
	if (strstr(kernel.version, GVISOR_VERSION))
		return error_set(err,
				 "this is gVisor, which lacks the parts of Linux that nvx "
				 "is built on; `nvx --no-sandbox` leaves containment to gVisor");
	if (missing)
		return error_set(
			err,
			"the system call %s is missing from this kernel (%s) or denied by a "
			"container; nvx needs Linux 5.12 or later",
			missing, kernel.release);
	return access("/proc/self/fd", F_OK) < 0 ? error_set(err, "/proc is not mounted") : 0;
}

static int raise_open_files(struct notices *notices, struct error *err)
{
	if (!callers_files.rlim_max && getrlimit(RLIMIT_NOFILE, &callers_files) < 0)
		return error_errno(err, "read the limit on open files");
	unsigned long most = callers_files.rlim_max;

	if (most < OPEN_FILES_MIN)
		return error_set(err,
				 "the limit on open files is %lu (ulimit -Hn), and nvx needs %d",
				 most, OPEN_FILES_MIN);
	if (most < OPEN_FILES_AMPLE)
		notice_add(
			notices, NOTICE_IF_FAILED, "few_open_files", NULL, NULL,
			"the limit on open files is %lu (ulimit -Hn); many downloads at once need "
			"%d",
			most, OPEN_FILES_AMPLE);
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ most, most });
	return 0;
}

int sandbox_check_host(struct notices *notices, struct error *err)
{
	if (raise_open_files(notices, err) == 0 && check_kernel(err) == 0)
		return 0;
	error_wrap(err, "cannot set up the sandbox");
	return error_default(err, STATUS_NO_SANDBOX);
}

unsigned sandbox_downloads_max(void)
{
	/* Most are left to the gateway's own files, its questions to OSV and idle connections. */
	return callers_files.rlim_max < OPEN_FILES_AMPLE ? (unsigned)callers_files.rlim_max / 16
							 : 0;
}

struct rlimit host_check_callers_files(void)
{
	return callers_files;
}
