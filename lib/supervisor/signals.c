#include "lib/supervisor/signals.h"

#include <errno.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include "lib/sandbox/channel.h"

static const int passed[] = {
	SIGHUP,	 SIGINT,  SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2,  SIGALRM,
	SIGABRT, SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT, SIGWINCH,
};

static sigset_t passed_set(void)
{
	sigset_t set;

	sigemptyset(&set);
	array_each(number, passed, ARRAY_LEN(passed))
		sigaddset(&set, *number);
	return set;
}

void signals_hold(struct setup *setup)
{
	sigset_t set = passed_set();

	sigprocmask(SIG_BLOCK, &set, &setup->mask);
	setup->ignores_children = signal(SIGCHLD, SIG_DFL) == SIG_IGN;
}

void signals_release(const struct setup *setup)
{
	sigprocmask(SIG_SETMASK, &setup->mask, NULL);
}

int signals_open(void)
{
	sigset_t set = passed_set();

	return signalfd(-1, &set, SFD_NONBLOCK | SFD_CLOEXEC);
}

void signals_pass(const struct sandbox *sandbox, int fd)
{
	struct signalfd_siginfo info;

	while (read(fd, &info, sizeof(info)) == sizeof(info)) {
		int number = (int)info.ssi_signo;
		/* A hang-up goes to the session's leader alone, and an alarm to who set it. */
		bool from_terminal = info.ssi_code == SI_KERNEL && number != SIGHUP &&
				     number != SIGCONT && number != SIGALRM;

		channel_send(sandbox->requests,
			     &(struct packet){ ASK_SIGNAL, number, .detail = from_terminal }, -1);
	}
}

/* Have @number take its default action on this process, whatever the caller had arranged. */
static void suffer(int number)
{
	sighandler_t handler = signal(number, SIG_DFL);
	sigset_t one, before;

	sigemptyset(&one);
	sigaddset(&one, number);
	kill(getpid(), number);
	sigprocmask(SIG_UNBLOCK, &one, &before);
	sigprocmask(SIG_SETMASK, &before, NULL);
	signal(number, handler);
}

void signals_follow_stop(const struct sandbox *sandbox)
{
	struct packet packet = { .word = ASK_STOPPED };
	sigset_t pending;

	/* The news may be old: the whole group may have been stopped and continued since. */
	if (channel_ask(sandbox->requests, &packet, NULL, NULL) == 0 && packet.value &&
	    sigpending(&pending) == 0 && !sigismember(&pending, SIGCONT))
		suffer(packet.value);
}

static int terminal(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (tcgetpgrp(fd) > 0)
			return fd;
	return -1;
}

bool signals_in_foreground(void)
{
	return tcgetpgrp(terminal()) == getpgrp();
}

void signals_reclaim_terminal(void)
{
	int fd = terminal();
	pid_t group = tcgetpgrp(fd);

	if (group > 1 && kill(-group, 0) < 0 && errno == ESRCH)
		tcsetpgrp(fd, getpgrp());
}

void sandbox_exit_like(int wait_status)
{
	if (!WIFSIGNALED(wait_status))
		exit(WEXITSTATUS(wait_status));
	fflush(NULL);
	/* A core file of nvx would replace the command's, and hold the user's tokens. */
	prctl(PR_SET_DUMPABLE, 0);
	suffer(WTERMSIG(wait_status));
	_exit(128 + WTERMSIG(wait_status));
}
