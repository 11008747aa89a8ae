#include "lib/supervisor/gaps.h"

#include "lib/sandbox/landlock.h"
#include "lib/sandbox/setup.h"

/* docs/sandbox.md names the test that pins each. */
static const struct gap {
	const char *name;
	const char *text;
} landlock_gaps[] = {
	{ "project_secrets", "a .env file or a token in the project can be read" },
	{ "project_writes", ".git and auto-run files can be written, until the run ends" },
	{ "lasting_writes", "git's history, and auto-run files after a long run, stay as written" },
	{ "metadata", "the name, size, times and link text of any file can be looked up" },
	{ "timestamps", "the times of the user's files can be changed" },
	{ "process_list", "other processes and their command lines can be seen" },
	{ "listeners", "a server inside can be reached by other programs of this machine" },
	{ "disk", "the temporary folder is on the disk, and has no size limit" },
	{ "fixed_paths", "programs fail that need /tmp, /dev/shm or a new terminal by name" },
	{ "low_ports", "a port below 1024 binds only where the host lets any user have it" },
	{ "udp", "programs fail that need UDP, or that ignore the proxy variables" },
};

void sandbox_gaps(enum tier tier, struct notices *gaps)
{
	if (tier == TIER_LANDLOCK) {
		array_each(gap, landlock_gaps, ARRAY_LEN(landlock_gaps))
			notice_add(gaps, NOTICE_WARNING, "gap", gap->name, NULL, "%s", gap->text);
		if (landlock_abi() < ABI_TRUNCATE)
			notice_add(gaps, NOTICE_WARNING, "gap", "truncate", NULL,
				   "on this kernel, programs fail that shorten a file by its name");
	}
	if (getuid() == 0)
		notice_add(gaps, NOTICE_WARNING, "gap", "root_tasks", NULL,
			   "the kernel does not hold root to the limit of %d processes", TASKS_MAX);
}
