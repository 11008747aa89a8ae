#include "lib/base/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>

#include "lib/base/clock.h"
#include "lib/base/process.h"

#define OUTPUT_MAX (64 << 20)

static pid_t start(const struct spawn *spawn, int output)
{
	const struct process how = {
		PROCESS_FDS(spawn->input ?: PROCESS_FD_NULL, spawn->output ?: output,
			    spawn->keep_stderr ? PROCESS_FD_SAME : PROCESS_FD_NULL),
		.keeps_other_fds = true,
		.cwd = spawn->cwd,
		.own_session = spawn->own_session,
		.signals = SIGNALS_UNBLOCKED,
	};

	return process_exec(&how, spawn->argv[0], spawn->argv,
			    spawn->env ?: (const char *const *)environ);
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

	if ((pid = start(spawn, output)) < 0)
		return error_errno(err, "run %s", program);
	close(take_fd(&output));

	int result = collect(input, spawn->timeout_ms, out);

	if (result < 0) {
		error_errno(err, "read the output of %s", program);
		kill(pid, SIGKILL);
	}
	if ((status = process_wait(pid)) < 0)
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
