/*
 * nvx-init: all of nvx that runs inside a sandbox. A supervisor starts it with every signal
 * blocked, and with the descriptors of lib/sandbox/setup.h.
 */
#include "lib/init/init.h"
#include "lib/init/namespaces.h"
#include "lib/init/reaper.h"

/* A stream that the caller had closed is held by a file that closes when the command executes. */
static int take_descriptors(struct error *err)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR | O_CLOEXEC) != fd)
			return error_errno(err, "open /dev/null");
	if (fcntl(INIT_REQUESTS, F_SETFD, FD_CLOEXEC) < 0 ||
	    fcntl(INIT_EVENTS, F_SETFD, FD_CLOEXEC) < 0 || close_range(INIT_SETUP, ~0U, 0) < 0)
		return error_errno(err, "close the supervisor's descriptors");
	return 0;
}

int main(void)
{
	struct sandbox_plan plan = { 0 };
	struct setup setup = { 0 };
	struct error err = { 0 };

	if (fcntl(INIT_PROGRAM, F_GETFD) < 0) {
		fputs("nvx-init is started by nvx, and is of no use by itself\n", stderr);
		return STATUS_USAGE;
	}
	if (setup_read(INIT_SETUP, &setup, &plan, &err) < 0 || take_descriptors(&err) < 0)
		init_fail(SAY_FAILED, &err);
	if (setup.tier == TIER_NAMESPACES)
		namespaces_run(&setup);
	reaper_run(&setup);
}
