#include "lib/base/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>

#include "lib/base/clock.h"

#define OUTPUT_MAX (64 << 20)

/* Make @from, or /dev/null if it is 0, the stream @to. */
static bool redirect(int from, int to)
{
	int fd = from ? from : open("/dev/null", O_RDWR | O_CLOEXEC);

	return fd >= 0 && dup2(fd, to) >= 0 && fcntl(to, F_SETFD, 0) == 0;
}

static void execute(const struct spawn *spawn, int output)
{
	sigset_t none;

	sigemptyset(&none);
	if (redirect(spawn->output ? spawn->output : output, STDOUT_FILENO) &&
	    redirect(spawn->input, STDIN_FILENO) &&
	    (spawn->keep_stderr || redirect(0, STDERR_FILENO)) &&
	    (!spawn->cwd || chdir(spawn->cwd) == 0) && (!spawn->own_session || setsid() >= 0) &&
	    sigprocmask(SIG_SETMASK, &none, NULL) == 0)
		execve(spawn->argv[0], (char *const *)spawn->argv,
		       spawn->env ? (char *const *)spawn->env : environ);
}

/* Not posix_spawn(), which can change the folder only from glibc 2.29 on. */
static int start(const struct spawn *spawn, int output, pid_t *pid)
{
	int ends[2], code;

	if (pipe2(ends, O_CLOEXEC) < 0)
		return -1;
	autoclose int failure = ends[0];

	if ((*pid = fork()) == 0) {
		execute(spawn, output);
		_exit(write(ends[1], &errno, sizeof(errno)) < 0);
	}
	close(ends[1]);
	if (*pid < 0)
		return -1;
	if (TEMP_FAILURE_RETRY(read(failure, &code, sizeof(code))) <= 0)
		return 0;
	TEMP_FAILURE_RETRY(waitpid(*pid, NULL, 0));
	errno = code;
	return -1;
}

static int collect(int fd, int timeout_ms, struct buf *out)
{
	int64_t deadline = clock_ms() + timeout_ms;
	char chunk[16384];

	for (size_t total = 0; total <= OUTPUT_MAX;) {
		struct pollfd input = { .fd = fd, .events = POLLIN };
		int64_t left = deadline - clock_ms();

		if (timeout_ms && (left <= 0 || !TEMP_FAILURE_RETRY(poll(&input, 1, (int)left)))) {
			errno = ETIMEDOUT;
			return -1;
		}
		ssize_t len = TEMP_FAILURE_RETRY(read(fd, chunk, sizeof(chunk)));

		if (len <= 0)
			return (int)len;
		buf_add(out, chunk, (size_t)len);
		total += (size_t)len;
	}
	errno = EFBIG;
	return -1;
}

static int capture(const struct spawn *spawn, struct buf *out, struct error *err)
{
	const char *program = spawn->argv[0];
	int ends[2], status;
	pid_t pid;

	if (pipe2(ends, O_CLOEXEC) < 0)
		return error_errno(err, "run %s", program);
	autoclose int input = ends[0];
	autoclose int output = ends[1];

	if (start(spawn, output, &pid) < 0)
		return error_errno(err, "run %s", program);
	close(take_fd(&output));

	int result = collect(input, spawn->timeout_ms, out);

	if (result < 0) {
		error_errno(err, "read the output of %s", program);
		kill(pid, SIGKILL);
	}
	if (TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) < 0)
		return error_errno(err, "wait for %s", program);
	if (result < 0)
		return -1;
	if (!WIFEXITED(status))
		return error_set(err, "%s was killed by signal %d", program, WTERMSIG(status));
	return WEXITSTATUS(status);
}

int spawn_capture(const struct spawn *spawn, struct buf *out, struct error *err)
{
	/* Where our caller had this signal ignored, a child would leave no status. */
	sighandler_t before = signal(SIGCHLD, SIG_DFL);
	int status = capture(spawn, out, err);

	signal(SIGCHLD, before);
	return status;
}
