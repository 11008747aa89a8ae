#include "lib/base/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>

#include "lib/base/clock.h"

#define OUTPUT_MAX (64 << 20)

static int start(const struct spawn *spawn, int output, pid_t *pid)
{
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	sigset_t none;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, spawn->output ? spawn->output : output,
					 STDOUT_FILENO);
	if (spawn->input)
		posix_spawn_file_actions_adddup2(&actions, spawn->input, STDIN_FILENO);
	else
		posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
	if (!spawn->keep_stderr)
		posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
	if (spawn->cwd)
		posix_spawn_file_actions_addchdir_np(&actions, spawn->cwd);
	sigemptyset(&none);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, &none);
	posix_spawnattr_setflags(&attributes,
				 POSIX_SPAWN_SETSIGMASK |
					 (spawn->own_session ? POSIX_SPAWN_SETSID : 0));

	int code =
		posix_spawn(pid, spawn->argv[0], &actions, &attributes, (char *const *)spawn->argv,
			    spawn->env ? (char *const *)spawn->env : environ);

	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&actions);
	errno = code;
	return code ? -1 : 0;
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

int spawn_capture(const struct spawn *spawn, struct buf *out, struct error *err)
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
