#include "lib/init/reaper.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>

#include "lib/base/tree.h"
#include "lib/init/command.h"
#include "lib/init/descendants.h"
#include "lib/init/init.h"

static pid_t fork_as_reaper(struct error *err)
{
	pid_t pid = prctl(PR_SET_CHILD_SUBREAPER, 1) < 0 ? -1 : fork();

	return pid < 0 ? error_errno(err, "start a process") : pid;
}

/* Init acts for the command, so it has no more rights than the command. */
static _Noreturn void become_init(const struct setup *setup)
{
	struct error err = { 0 };

	if (prctl(PR_SET_CHILD_SUBREAPER, 1) < 0)
		error_errno(&err, "become a subreaper");
	else if (command_drop_privileges(&err) == 0)
		init_run(setup, -1);
	init_fail(setup, SAY_FAILED, &err);
}

static _Noreturn void keep(const struct setup *setup, const char *folder)
{
	struct error err = { 0 };
	sigset_t all;

	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	prctl(PR_SET_NAME, "sandbox-keeper");
	init_close_inherited(setup);

	pid_t init = fork_as_reaper(&err);

	if (init < 0)
		init_fail(setup, SAY_FAILED, &err);
	if (init == 0)
		become_init(setup);
	/* Out of the group, so that it outlives a kill -9 of the whole job. */
	setsid();
	prctl(PR_SET_DUMPABLE, 0);

	struct pollfd ends[] = { { setup->requests, POLLRDHUP, 0 },
				 { pidfd_open(init, 0), POLLIN, 0 } };

	if (ends[1].fd >= 0)
		poll(ends, ARRAY_LEN(ends), -1);
	descendants_end();
	/* The supervisor reads the folder until it lets go of the events, or is killed. */
	shutdown(setup->events, SHUT_WR);
	poll(&(struct pollfd){ setup->events, POLLRDHUP, 0 }, 1, -1);
	tree_remove(AT_FDCWD, folder, NULL);
	_exit(0);
}

pid_t reaper_start(const struct setup *setup, const struct relocation *relocation,
		   struct error *err)
{
	pid_t pid = fork();

	if (pid == 0)
		keep(setup, relocation->path);
	return pid < 0 ? error_errno(err, "start a process") : pid;
}
