#include "lib/supervisor/start_init.h"

#include <linux/capability.h>
#include <sched.h>
#include <sys/prctl.h>

#include "lib/base/dirs.h"
#include "lib/base/path.h"
#include "lib/base/process.h"
#include "lib/sandbox/channel.h"

#define NAMESPACES (CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWIPC | CLONE_NEWUTS)

/* By its descriptor: in a user namespace, root cannot pass through another user's folders. */
#define PROGRAM_PATH "/proc/self/fd/6"
_Static_assert(INIT_PROGRAM == 6, "PROGRAM_PATH names it");

char *sandbox_init_program(void)
{
	return path_join(dirs_prefix(), "libexec/nvx/nvx-init");
}

/* A new user namespace gives every capability in it, but only ambient ones outlast execve(). */
static int keep_capabilities(void)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3, 0 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = { 0 };

	if (KERNEL_CALL(capget, &header, sets) < 0)
		return -1;
	array_each(set, sets, ARRAY_LEN(sets))
		set->inheritable = set->permitted;
	if (KERNEL_CALL(capset, &header, sets) < 0)
		return -1;
	for (long cap = 0; prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE, cap, 0L, 0L) == 0; cap++)
		continue;
	return errno == EINVAL ? 0 : -1; /* Past the kernel's last one. */
}

int start_init(struct sandbox *sandbox, bool *denied, struct error *err)
{
	const struct setup *setup = &sandbox->setup;
	const int *stdio =
		sandbox->options->stdio
			?: (const int[]){ PROCESS_FD_SAME, PROCESS_FD_SAME, PROCESS_FD_SAME };
	autofree char *path = sandbox_init_program();
	autoclose int program = access(path, X_OK) < 0 ? -1 : open(path, O_PATH | O_CLOEXEC);

	if (program < 0)
		return error_errno(err, "cannot start %s", path);
	autoclose int file = setup_write(setup, err);
	autoclose int requests = -1;
	autoclose int events = -1;

	if (file < 0 || channel_open(&sandbox->requests, &requests, err) < 0 ||
	    channel_open(&sandbox->events, &events, err) < 0)
		return -1;
	struct process how = {
		PROCESS_FDS(stdio[0], stdio[1], stdio[2], requests, events, file, program),
		.signals = SIGNALS_BLOCKED,
	};

	if (setup->tier == TIER_NAMESPACES) {
		how.namespaces = NAMESPACES | (setup_own_network(setup) ? CLONE_NEWNET : 0);
		how.before_exec = keep_capabilities;
	}
	sandbox->child = process_exec(&how, PROGRAM_PATH, WORDS("nvx-init"), WORDS(NULL));
	if (sandbox->child > 0)
		return 0;
	if (!how.namespaces)
		return error_errno(err, "cannot start %s", path);
	*denied = setup_denied(errno);
	if (errno == ENOSPC)
		return error_set(err, "create namespaces: the limit on them is 0, or is reached");
	return error_errno(err, "create namespaces");
}
