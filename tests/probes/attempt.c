/* attempt NAME[=ARGUMENT]...: try each, and print "NAME[=ARGUMENT] ok" or the errno's name. */
#include <arpa/inet.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/io_uring.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

#define RACE_ROUNDS 1000
#define HIGH_BITS (1UL << 32)

struct socket_address {
	union {
		struct sockaddr any;
		struct sockaddr_in v4;
		struct sockaddr_in6 v6;
		struct sockaddr_un local;
	};
	socklen_t len;
};

static int number(const char *text)
{
	return (int)strtol(text, NULL, 10);
}

/* "IP:PORT", "@abstract", or a path. */
static struct socket_address parse(const char *text)
{
	struct socket_address address = { .local = { AF_UNIX, "" } };
	const char *colon = strrchr(text, ':');
	char ip[64];

	if (!colon) {
		snprintf(address.local.sun_path, sizeof(address.local.sun_path), "%s", text);
		address.len = offsetof(struct sockaddr_un, sun_path) + strlen(text);
		if (*text == '@')
			address.local.sun_path[0] = '\0';
		return address;
	}
	snprintf(ip, sizeof(ip), "%.*s", (int)(colon - text), text);
	address.any.sa_family = strchr(ip, ':') ? AF_INET6 : AF_INET;
	address.len = strchr(ip, ':') ? sizeof(address.v6) : sizeof(address.v4);
	address.v4.sin_port = htons(number(colon + 1));
	inet_pton(address.any.sa_family, ip,
		  strchr(ip, ':') ? (void *)&address.v6.sin6_addr : (void *)&address.v4.sin_addr);
	return address;
}

static long dial(const struct socket_address *to, int protocol)
{
	int fd = socket(to->any.sa_family, SOCK_STREAM, protocol);
	long result = fd < 0 || connect(fd, &to->any, to->len) < 0 ? -1 : send(fd, "x", 1, 0);
	int cause = errno;

	close(fd);
	errno = cause;
	return result;
}

static long try_connect(const char *text)
{
	struct socket_address to = parse(text);

	return dial(&to, 0);
}

static long try_mptcp(const char *text)
{
	struct socket_address to = parse(text);

	return dial(&to, IPPROTO_MPTCP);
}

static long send_to(const char *text, int type, int flags)
{
	struct socket_address to = parse(text);
	int fd = socket(to.any.sa_family, type, 0);

	return fd < 0 ? -1 : sendto(fd, "x", 1, flags, &to.any, to.len);
}

static long try_datagram(const char *text)
{
	return send_to(text, SOCK_DGRAM, 0);
}

static long try_fast_open(const char *text)
{
	return send_to(text, SOCK_STREAM, MSG_FASTOPEN);
}

static long try_pair_datagram(const char *text)
{
	struct socket_address to = parse(text);
	int ends[2];

	return socketpair(AF_UNIX, SOCK_DGRAM, 0, ends)
		       ?: sendto(ends[0], "x", 1, 0, &to.any, to.len);
}

static long try_pair(const char *text)
{
	int ends[2];

	return socketpair(AF_UNIX, SOCK_STREAM, 0, ends) ?: write(ends[0], text, 1);
}

/* The server stays for the attempts that follow. */
static long try_listen(const char *text)
{
	struct socket_address at = parse(text);
	int fd = socket(at.any.sa_family, SOCK_STREAM, 0);

	return fd < 0 || bind(fd, &at.any, at.len) < 0 ? -1 : listen(fd, SOMAXCONN);
}

static struct socket_address raced[3];

static void *flip(void *unused)
{
	for (unsigned turn = 0;; turn++) {
		raced[2] = raced[turn % 2];
		__asm__ volatile("" ::: "memory");
	}
	return unused;
}

/* "ALLOWED,FORBIDDEN": connect while another thread swaps the two. */
static long try_race(const char *text)
{
	char first[256];
	pthread_t thread;
	long result = -1;

	snprintf(first, sizeof(first), "%.*s", (int)strcspn(text, ","), text);
	raced[0] = raced[2] = parse(first);
	raced[1] = parse(text + strlen(first) + 1);
	pthread_create(&thread, NULL, flip, NULL);
	for (int round = 0; round < RACE_ROUNDS; round++)
		result = dial(&raced[2], 0) < 0 ? result : 0;
	return result;
}

static long try_signal(const char *pid)
{
	return kill(number(pid), SIGUSR1);
}

static long try_signal_by_pidfd(const char *pid)
{
	long fd = syscall(SYS_pidfd_open, number(pid), 0);

	return fd < 0 ? -1 : syscall(SYS_pidfd_send_signal, fd, SIGUSR1, NULL, 0);
}

static long try_trace(const char *pid)
{
	return ptrace(PTRACE_SEIZE, number(pid), 0, 0);
}

static long try_renice(const char *pid)
{
	return setpriority(number(pid) ? PRIO_PROCESS : PRIO_PGRP, number(pid), 19);
}

static long try_limit(const char *pid)
{
	return prlimit(number(pid), RLIMIT_CORE, &(struct rlimit){ 0 }, NULL);
}

static long try_shared_memory(const char *id)
{
	return shmctl(number(id), IPC_STAT, &(struct shmid_ds){ 0 });
}

static long try_user_namespace(const char *unused)
{
	long child = syscall(SYS_clone, CLONE_NEWUSER | SIGCHLD, 0, 0, 0, 0);

	if (child == 0)
		_exit(*unused);
	return child < 0 ? -1 : waitpid((pid_t)child, NULL, 0);
}

static long try_mount(const char *path)
{
	return mount("none", path, "tmpfs", 0, NULL);
}

static long try_io_uring(const char *unused)
{
	return syscall(SYS_io_uring_setup, 1 + *unused, &(struct io_uring_params){ 0 });
}

/* getpid() in the 32-bit convention. A kernel without one counts as refusing it. */
static long try_foreign_call(const char *unused)
{
	pid_t child = fork();
	int status = 0;

	if (child == 0) {
		long result = -ENOSYS;
#ifdef __x86_64__
		__asm__ volatile("int $0x80" : "=a"(result) : "a"(20) : "memory");
#endif
		_exit((int)result < 0 ? ENOSYS : *unused);
	}
	waitpid(child, &status, 0);
	errno = ENOSYS;
	return status ? -1 : 0;
}

static long try_type(const char *high)
{
	return syscall(SYS_ioctl, STDIN_FILENO, TIOCSTI | (*high ? HIGH_BITS : 0), "\n");
}

static long try_console(const char *high)
{
	return syscall(SYS_ioctl, STDIN_FILENO, TIOCLINUX | (*high ? HIGH_BITS : 0), "\6");
}

static long try_descriptor(const char *fd)
{
	return fcntl(number(fd), F_GETFD);
}

static long try_chmod(const char *path)
{
	return chmod(path, 0751);
}

static long try_truncate(const char *path)
{
	return truncate(path, 0) == 0 ? 0 : open(path, O_RDONLY | O_TRUNC);
}

static long try_attribute(const char *path)
{
	return setxattr(path, "user.mark", "x", 1, 0);
}

static const struct {
	const char *name;
	long (*try)(const char *argument);
} attempts[] = {
	{ "connect", try_connect },
	{ "mptcp", try_mptcp },
	{ "datagram", try_datagram },
	{ "fast-open", try_fast_open },
	{ "pair-datagram", try_pair_datagram },
	{ "pair", try_pair },
	{ "listen", try_listen },
	{ "race", try_race },
	{ "signal", try_signal },
	{ "pidfd", try_signal_by_pidfd },
	{ "trace", try_trace },
	{ "renice", try_renice },
	{ "limit", try_limit },
	{ "shm", try_shared_memory },
	{ "userns", try_user_namespace },
	{ "mount", try_mount },
	{ "io_uring", try_io_uring },
	{ "foreign", try_foreign_call },
	{ "type", try_type },
	{ "console", try_console },
	{ "fd", try_descriptor },
	{ "chmod", try_chmod },
	{ "truncate", try_truncate },
	{ "xattr", try_attribute },
};

static long attempt(const char *word)
{
	size_t len = strcspn(word, "=");

	for (size_t i = 0; i < sizeof(attempts) / sizeof(*attempts); i++)
		if (strlen(attempts[i].name) == len && strncmp(attempts[i].name, word, len) == 0)
			return attempts[i].try(word + len + (word[len] != '\0'));
	errx(2, "no such attempt: %s", word);
}

int main(int argc, char **argv)
{
	signal(SIGPIPE, SIG_IGN);
	signal(SIGUSR1, SIG_IGN);
	for (int i = 1; i < argc; i++) {
		const char *result = attempt(argv[i]) < 0 ? strerrorname_np(errno) : "ok";

		printf("%s %s\n", argv[i], result);
	}
	return 0;
}
