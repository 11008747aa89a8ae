/* What the confined gateway can still do. Each attempt succeeds in a process that is not. */
#include "lib/gateway/confine.h"

#include <linux/audit.h>
#include <netdb.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>

#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/process.h"
#include "lib/base/str.h"
#include "lib/sandbox/landlock.h"
#include "tests/unit/unit.h"

static char folder[] = "/tmp/confine-XXXXXX";
static struct sockaddr_un by_path = { AF_UNIX, "server" }, abstract = { AF_UNIX, "\0server" };
static pid_t other;
static int spare; /* A Unix socket from before. */

static bool dials(int fd, const struct sockaddr_un *to)
{
	return connect(fd, (const struct sockaddr *)to, sizeof(*to)) == 0;
}

static bool dial_unix(void)
{
	return dials(socket(AF_UNIX, SOCK_DGRAM, 0), &by_path);
}

static bool dial_from_pair(void)
{
	int ends[2];

	return socketpair(AF_UNIX, SOCK_DGRAM, 0, ends) == 0 && dials(ends[0], &by_path);
}

static bool dial_abstract(void)
{
	return dials(spare, &abstract);
}

static bool signal_other(void)
{
	return kill(other, 0) == 0 || KERNEL_CALL(tgkill, other, other, 0) == 0 ||
	       KERNEL_CALL(tkill, other, 0) == 0;
}

static bool signal_by_descriptor(void)
{
	return fcntl(spare, F_SETOWN, other) == 0;
}

static bool signal_self(void)
{
	return KERNEL_CALL(tgkill, getpid(), getpid(), 0) == 0;
}

static bool start_process(void)
{
	return process_fork(NULL, NULL) >= 0;
}

static bool listen_tcp(void)
{
	return listen(socket(AF_INET, SOCK_STREAM, 0), 1) == 0;
}

static bool call_unlisted(void)
{
	return KERNEL_CALL(getpriority, 0, 0) >= 0 || errno != ENOSYS;
}

static bool write_elsewhere(void)
{
	return file_replace(AT_FDCWD, "file", "", 0, 0600, NULL) == 0;
}

static bool write_own(void)
{
	return file_replace(AT_FDCWD, "own/file", "", 0, 0600, NULL) == 0;
}

static void *look_up(void *found)
{
	return getaddrinfo("localhost", NULL, NULL, found) == 0 ? found : NULL;
}

static bool resolve_in_thread(void)
{
	struct addrinfo *found;
	pthread_t thread;
	void *result;

	return pthread_create(&thread, NULL, look_up, &found) == 0 &&
	       pthread_join(thread, &result) == 0 && result;
}

static bool succeeds(bool (*attempt)(void), bool confined)
{
	pid_t child = process_fork(NULL, NULL);
	struct strv writable = { 0 };

	if (child == 0) {
		strv_add(&writable, "own");
		spare = socket(AF_UNIX, SOCK_DGRAM, 0);
		_exit(confined && confine_gateway(&writable, NULL) < 0 ? 2 : attempt());
	}
	int status = process_wait(child);

	assert_true(WIFEXITED(status) && WEXITSTATUS(status) < 2);
	return WEXITSTATUS(status);
}

static void the_gateway_reaches_no_unix_socket_and_no_other_process(void **state)
{
	const struct {
		bool (*attempt)(void);
		bool works;
	} rows[] = {
		{ resolve_in_thread, true },
		{ signal_self, true },
		{ write_own, true },
		{ write_elsewhere, landlock_abi() < ABI_REFER },
		{ dial_abstract, landlock_abi() < ABI_SCOPES },
		{ dial_unix, false },
		{ dial_from_pair, false },
		{ signal_other, false },
		{ signal_by_descriptor, false },
		{ start_process, false },
		{ listen_tcp, false },
		{ call_unlisted, false },
	};
	autoclose int named = socket(AF_UNIX, SOCK_DGRAM, 0);
	autoclose int unnamed = socket(AF_UNIX, SOCK_DGRAM, 0);

	(void)state;
	other = getpid();
	assert_true(mkdtemp(folder) && chdir(folder) == 0 && mkdir("own", 0700) == 0);
	assert_int_equal(bind(named, (struct sockaddr *)&by_path, sizeof(by_path)), 0);
	assert_int_equal(bind(unnamed, (struct sockaddr *)&abstract, sizeof(abstract)), 0);
	for (size_t i = 0; i < ARRAY_LEN(rows); i++)
		if (!succeeds(rows[i].attempt, false) ||
		    succeeds(rows[i].attempt, true) != rows[i].works)
			fail_msg("row %zu", i);
}

/* arm64 lacks the older calls, so their successors must be there, by its own numbers. */
static void the_filter_for_arm64_has_the_calls_that_replace_the_older_ones(void **state)
{
	scmp_filter_ctx filter = confine_filter(AUDIT_ARCH_AARCH64);
	autoclose int file = memfd_create("filter", 0);
	autoclear(buf) text = { 0 };

	(void)state;
	assert_non_null(filter);
	assert_int_equal(seccomp_export_pfc(filter, file), 0);
	seccomp_release(filter);
	assert_int_equal(lseek(file, 0, SEEK_SET), 0);
	assert_int_equal(file_read_fd(file, "filter", 1 << 20, &text, NULL), 0);
	for (const char *const *call = WORDS(
		     "openat\" (56)", "newfstatat\" (79)", "mkdirat\" (34)", "unlinkat\" (35)",
		     "renameat\" (38)", "faccessat\" (48)", "epoll_pwait\" (22)", "ppoll\" (73)",
		     "pselect6\" (72)", "pipe2\" (59)", "clone\" (220)");
	     *call; call++)
		assert_non_null(strstr(buf_str(&text), *call));
	assert_null(strstr(buf_str(&text), "execve"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_gateway_reaches_no_unix_socket_and_no_other_process),
		cmocka_unit_test(the_filter_for_arm64_has_the_calls_that_replace_the_older_ones),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
