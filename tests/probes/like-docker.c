/* like-docker COMMAND...: run it with the calls denied that Docker denies to a plain container. */
#include <err.h>
#include <errno.h>
#include <sched.h>
#include <seccomp.h>
#include <unistd.h>

static const char *const denied[] = {
	"add_key",	  "bpf",	"fsconfig",	  "fsmount",
	"fsopen",	  "fspick",	"io_uring_enter", "io_uring_register",
	"io_uring_setup", "kcmp",	"keyctl",	  "mount",
	"mount_setattr",  "move_mount", "open_tree",	  "perf_event_open",
	"pidfd_getfd",	  "pivot_root", "request_key",	  "setns",
	"umount2",	  "unshare",	"userfaultfd",
};

static const unsigned long namespaces[] = {
	CLONE_NEWCGROUP, CLONE_NEWIPC,	CLONE_NEWNET, CLONE_NEWNS,
	CLONE_NEWPID,	 CLONE_NEWUSER, CLONE_NEWUTS,
};

static void check(int result)
{
	if (result < 0) {
		errno = -result;
		err(125, "seccomp");
	}
}

int main(int argc, char **argv)
{
	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);

	if (argc < 2 || !filter)
		errx(125, "usage: like-docker COMMAND...");
	check(seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_ALLOW));
	for (size_t i = 0; i < sizeof(denied) / sizeof(*denied); i++)
		check(seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM),
				       seccomp_syscall_resolve_name(denied[i]), 0));
	for (size_t i = 0; i < sizeof(namespaces) / sizeof(*namespaces); i++)
		check(seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(clone), 1,
				       SCMP_A0(SCMP_CMP_MASKED_EQ, namespaces[i], namespaces[i])));
	/* Its flags are behind a pointer, so callers are sent back to clone(). */
	check(seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(clone3), 0));
	check(seccomp_load(filter));
	execvp(argv[1], argv + 1);
	err(127, "%s", argv[1]);
}
