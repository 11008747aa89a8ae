/* Starting a child process. Every fork in nvx is here. */
#pragma once

#include <sys/types.h>

#include "lib/base/error.h"

/* In place of a descriptor: /dev/null, and whatever this process has at that number. */
enum { PROCESS_FD_NULL = -1, PROCESS_FD_SAME = -2 };

#define PROCESS_FDS_MAX 8

/* In an initializer: the child's descriptors 0, 1, 2 and so on. */
#define PROCESS_FDS(...)                                                                           \
	.fds = { __VA_ARGS__ }, .fd_count = ARRAY_LEN(((const int[]){ __VA_ARGS__ }))

/* How the child differs from this process. The zero value is a plain fork. */
struct process {
	int fds[PROCESS_FDS_MAX];
	int fd_count; /* If not 0, all other descriptors are closed, */
	bool keeps_other_fds; /* unless this is set. */
	const char *cwd;
	bool own_session; /* It has no terminal, and gets no signal from the keyboard. */
	bool dies_with_parent;
	enum { SIGNALS_AS_OURS, SIGNALS_UNBLOCKED, SIGNALS_BLOCKED } signals;

	/* For process_exec() alone. */
	int namespaces; /* The flags of clone(). */
	int (*before_exec)(void); /* Runs in our memory. Returns -1, with errno set, on failure. */
};

/* As fork(). A child that cannot be made as @how says exits with status 1. @how may be NULL. */
MUST_CHECK pid_t process_fork(const struct process *how, struct error *err);

/*
 * Start the file @program, and return its process id once it runs, or -1 with errno set. No copy
 * of our memory is ever made.
 */
MUST_CHECK pid_t process_exec(const struct process *how, const char *program,
			      const char *const *argv, const char *const *env);

/* Wait until @child has ended. Returns its wait status, or -1 with errno set. */
int process_wait(pid_t child);

/* Have the signal @number take its default action on this process, whatever was arranged. */
void process_suffer(int number);

/* End this process as one with @wait_status ended: by the same status or the same signal. */
_Noreturn void process_exit_like(int wait_status);

/* Whether the terminal sent the signal @number, whose si_code is @code, to the whole group. */
bool process_signal_is_terminals(int number, int code);
