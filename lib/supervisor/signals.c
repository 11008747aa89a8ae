#include "lib/supervisor/signals.h"

#include <errno.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include "lib/base/process.h"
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

	while (read(fd, &info, sizeof(info)) == sizeof(info))
		sandbox_signal(sandbox, (int)info.ssi_signo,
			       process_signal_is_terminals((int)info.ssi_signo, info.ssi_code));
}

void signals_follow_stop(const struct sandbox *sandbox)
{
	struct packet packet = { .word = ASK_STOPPED };
	sigset_t pending;

	/* The news may be old: the whole group may have been stopped and continued since. */
	if (channel_ask(sandbox->requests, &packet, NULL, NULL) == 0 && packet.value &&
	    sigpending(&pending) == 0 && !sigismember(&pending, SIGCONT))
		process_suffer(packet.value);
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
