#include "launcher/child.h"

#include <signal.h>
#include <sys/wait.h>

#include "launcher/report.h"
#include "lib/base/process.h"

static int wait_forwarding(pid_t child, const sigset_t *watched)
{
	for (int status;;) {
		siginfo_t info;
		int number = sigwaitinfo(watched, &info);

		if (number == SIGCHLD && waitpid(child, &status, WNOHANG) == child)
			return status;
		/* The terminal signals the whole group, so the child has those already. */
		if (number > 0 && number != SIGCHLD && info.si_code != SI_KERNEL)
			kill(child, number);
	}
}

int child_run(int (*work)(void *context, struct error *err), void *context, struct error *err)
{
	static const int signals[] = {
		SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2
	};
	sighandler_t on_child = signal(SIGCHLD, SIG_DFL);
	sigset_t watched, before;

	sigemptyset(&watched);
	array_each(number, signals, ARRAY_LEN(signals))
		sigaddset(&watched, *number);
	sigprocmask(SIG_BLOCK, &watched, &before);

	pid_t child = process_fork(&(struct process){ .dies_with_parent = true }, err);
	int status = child > 0 ? wait_forwarding(child, &watched) : -1;

	signal(SIGCHLD, on_child);
	sigprocmask(SIG_SETMASK, &before, NULL);
	if (child != 0)
		return status;
	work(context, err);
	report_error(err);
	_exit(err->status ? err->status : STATUS_FAILED);
}
