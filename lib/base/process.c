#include "lib/base/process.h"

#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "lib/base/mem.h"

#define STACK_BYTES (64 << 10)

struct launch {
	const struct process *how;
	pid_t parent;
	const char *program;
	const char *const *argv, *const *env;
	int code; /* The errno of a failure, which the child leaves here. */
};

/* Copies first, since one that is wanted may lie where another has to go. */
static int place_fds(const struct process *how, int flags)
{
	int copies[PROCESS_FDS_MAX];

	for (int i = 0; i < how->fd_count; i++) {
		int fd = how->fds[i] == PROCESS_FD_NULL ? open("/dev/null", O_RDWR | O_CLOEXEC)
							: how->fds[i];

		copies[i] = fd == PROCESS_FD_SAME ? i : fcntl(fd, F_DUPFD_CLOEXEC, how->fd_count);
		if (copies[i] < 0)
			return -1;
	}
	for (int i = 0; i < how->fd_count; i++)
		if (copies[i] != i && dup3(copies[i], i, i > STDERR_FILENO ? flags : 0) < 0)
			return -1;
	return how->fd_count && !how->keeps_other_fds ? close_range(how->fd_count, ~0U, 0) : 0;
}

static int arrange(const struct process *how, pid_t parent, int fd_flags)
{
	sigset_t mask;

	(how->signals == SIGNALS_BLOCKED ? sigfillset : sigemptyset)(&mask);
	if ((how->dies_with_parent &&
	     (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || getppid() != parent)) ||
	    (how->own_session && setsid() < 0) || (how->cwd && chdir(how->cwd) < 0) ||
	    (how->signals != SIGNALS_AS_OURS && sigprocmask(SIG_SETMASK, &mask, NULL) < 0))
		return -1;
	return place_fds(how, fd_flags);
}

pid_t process_fork(const struct process *how, struct error *err)
{
	pid_t parent = getpid();
	pid_t child = fork();

	if (child == 0 && how && arrange(how, parent, O_CLOEXEC) < 0)
		_exit(STATUS_FAILED);
	return child < 0 ? error_errno(err, "cannot start a process") : child;
}

/* This shares the parent's memory while the parent waits. nvx has no signal handler to run here. */
static int execute(void *context)
{
	struct launch *launch = context;
	const struct process *how = launch->how;

	if (arrange(how, launch->parent, 0) == 0 && (!how->before_exec || how->before_exec() == 0))
		execve(launch->program, (char *const *)launch->argv, (char *const *)launch->env);
	launch->code = errno;
	return STATUS_NOT_FOUND;
}

/* Not posix_spawn(), which makes no namespace and sets no signal for the parent's death. */
pid_t process_exec(const struct process *how, const char *program, const char *const *argv,
		   const char *const *env)
{
	struct launch launch = { how, getpid(), program, argv, env, 0 };
	autofree char *stack = xreallocarray(NULL, STACK_BYTES, 1);
	pid_t child = clone(execute, stack + STACK_BYTES,
			    CLONE_VM | CLONE_VFORK | how->namespaces | SIGCHLD, &launch);

	if (child < 0 || !launch.code)
		return child;
	process_wait(child);
	errno = launch.code;
	return -1;
}

int process_wait(pid_t child)
{
	int status;

	return TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0 ? -1 : status;
}

void process_suffer(int number)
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

void process_exit_like(int wait_status)
{
	if (!WIFSIGNALED(wait_status))
		exit(WEXITSTATUS(wait_status));
	fflush(NULL);
	/* A core file of nvx would replace the command's, and hold the user's tokens. */
	prctl(PR_SET_DUMPABLE, 0);
	process_suffer(WTERMSIG(wait_status));
	_exit(128 + WTERMSIG(wait_status));
}

bool process_signal_is_terminals(int number, int code)
{
	/* A hang-up goes to the session's leader alone, and an alarm to who set it. */
	return code == SI_KERNEL && number != SIGHUP && number != SIGCONT && number != SIGALRM;
}
