#include "lib/init/init.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include "lib/base/process.h"
#include "lib/init/broker.h"
#include "lib/init/command.h"
#include "lib/init/descendants.h"
#include "lib/init/plan_ruleset.h"
#include "lib/init/rootfs.h"
#include "lib/sandbox/landlock.h"

struct init {
	const struct setup *setup;
	struct broker broker;
	pid_t command;
	int gate; /* To the command, until it executes. */
	int children; /* A signalfd. */
	int stopped_by;
	bool stop_untold;
};

void init_fail(enum packet_type type, const struct error *cause)
{
	channel_fail(INIT_EVENTS, type, cause);
	_exit(STATUS_NO_SANDBOX);
}

static _Noreturn void finish(const struct init *init, int status)
{
	struct error err = { 0 };
	struct packet last;

	descendants_end();
	/* The gate closes when the command executes, unless that fails. */
	if (channel_receive(init->gate, &last, NULL, &err) < 0 && err.status)
		init_fail(SAY_FAILED, &err);
	channel_say(INIT_EVENTS, SAY_ENDED, status, -1);
	_exit(0);
}

static void reap(struct init *init)
{
	struct signalfd_siginfo info;
	int status;

	while (read(init->children, &info, sizeof(info)) > 0)
		continue;
	for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG | WUNTRACED | WCONTINUED)) > 0;) {
		if (pid != init->command)
			continue;
		if (WIFEXITED(status) || WIFSIGNALED(status))
			finish(init, status);
		init->stopped_by = WIFSTOPPED(status) ? WSTOPSIG(status) : 0;
		init->stop_untold = init->stopped_by != 0;
	}
}

/*
 * Init stays in the caller's process group with its signals blocked. One that is pending here as
 * well was sent to the whole group, and the command must not get it twice.
 */
static void pass_signal(const struct init *init, int number, bool from_terminal)
{
	sigset_t one;

	sigemptyset(&one);
	sigaddset(&one, number);
	bool to_group = sigtimedwait(&one, NULL, &(struct timespec){ 0 }) == number;

	if (!from_terminal && !(to_group && getpgid(init->command) == getpgrp()))
		kill(init->command, number);
}

static void answer(int result, int fd, const struct error *err)
{
	if (result < 0)
		channel_fail(INIT_REQUESTS, SAY_FAILED, err);
	else
		channel_say(INIT_REQUESTS, SAY_DONE, result, fd);
}

static void serve_request(struct init *init)
{
	struct error err = { 0 };
	struct packet request;
	autoclose int made = -1;

	if (channel_receive(INIT_REQUESTS, &request, NULL, NULL) < 0)
		finish(init, SIGKILL);
	switch (request.word) {
	case ASK_START:
		channel_send(init->gate, &request, -1);
		break;
	case ASK_SIGNAL:
		pass_signal(init, request.value, request.detail);
		break;
	case ASK_STOPPED:
		reap(init);
		answer(init->stopped_by, -1, &err);
		break;
	case ASK_SOCKET:
		made = socket(request.value, request.detail | SOCK_CLOEXEC, (int)request.id);
		answer(made < 0 ? error_errno(&err, "socket") : 0, made, &err);
		break;
	case ASK_HIDE:
		answer(root_hide(request.text, &err), -1, &err);
		break;
	case ASK_ROOT:
		made = open("/", O_PATH | O_CLOEXEC);
		answer(made < 0 ? error_errno(&err, "open /") : 0, made, &err);
		break;
	case ASK_COPY:
		made = root_copy(request.text, request.value, &err);
		answer(made < 0 ? -1 : 0, made, &err);
		break;
	default:
		broker_resume(&init->broker, request.id);
	}
}

/* The supervisor may be waiting for an answer, so init never waits to tell it something. */
static _Noreturn void serve(struct init *init)
{
	for (;;) {
		bool room = poll(&(struct pollfd){ INIT_EVENTS, POLLOUT, 0 }, 1, 0) > 0;
		struct pollfd fds[] = {
			{ INIT_REQUESTS, POLLIN, 0 },
			{ init->children, POLLIN, 0 },
			{ room ? init->broker.listener : -1, POLLIN, 0 },
			{ room ? -1 : INIT_EVENTS, POLLOUT, 0 },
		};

		if (room && init->stop_untold) {
			init->stop_untold = false;
			channel_say(INIT_EVENTS, SAY_STOPPED, 0, -1);
			continue;
		}
		poll(fds, ARRAY_LEN(fds), -1);
		if (fds[0].revents)
			serve_request(init);
		if (fds[1].revents)
			reap(init);
		if (fds[2].revents & POLLIN)
			broker_serve(&init->broker);
		else if (fds[2].revents & POLLHUP) /* The last process is on its way out. */
			cleanup_fd(&init->broker.listener);
	}
}

static int start_command(struct init *init, struct error *err)
{
	struct broker *broker = &init->broker;
	autoclose int gate = -1;
	struct packet ready;
	sigset_t children;

	sigemptyset(&children);
	sigaddset(&children, SIGCHLD);
	if ((init->children = signalfd(-1, &children, SFD_NONBLOCK | SFD_CLOEXEC)) < 0)
		return error_errno(err, "signalfd");
	if ((init->setup->landlock_abi >= ABI_REFER &&
	     (broker->ruleset = plan_ruleset_build(init->setup, err)) < 0) ||
	    channel_open(&init->gate, &gate, err) < 0)
		return -1;
	if ((init->command = process_fork(NULL, err)) < 0)
		return -1;
	if (init->command == 0) {
		close(init->gate);
		command_become(init->setup, broker->ruleset, gate);
	}
	cleanup_fd(&gate);
	/* The command must not reach init's descriptors or memory through /proc. */
	if (prctl(PR_SET_DUMPABLE, 0) < 0)
		return error_errno(err, "close init's memory");
	if (channel_receive(init->gate, &ready, &broker->listener, err) < 0)
		return -1;
	return broker_check(broker, init->command, err);
}

void init_run(const struct setup *setup, int home)
{
	struct init init = { .setup = setup,
			     .broker = { .setup = setup, .listener = -1, .ruleset = -1 } };
	struct error err = { 0 };

	prctl(PR_SET_NAME, "sandbox-init");
	if (start_command(&init, &err) < 0)
		init_fail(SAY_FAILED, &err);
	channel_say(INIT_EVENTS, SAY_READY, init.broker.listener >= 0, home);
	cleanup_fd(&home);
	serve(&init);
}
