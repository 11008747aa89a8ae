/* Signals, priorities and limits reach only the sandbox's own processes. */
#include <errno.h>
#include <signal.h>

#include "lib/init/broker/handlers.h"
#include "lib/init/descendants.h"

/* An id is in a register, which no other thread can change. */
static int if_inside(pid_t pid)
{
	return pid == 0 || descendants_has(pid) ? CALL_PROCEED : -errno;
}

int process_in_first(const struct call *call)
{
	return if_inside(call_int(call, 0));
}

int process_in_second(const struct call *call)
{
	return if_inside(call_int(call, 1));
}

int process_kill(const struct call *call)
{
	pid_t pid = call_int(call, 0);
	int number = call_int(call, 1);

	if (pid > 0)
		return if_inside(pid);
	if (number < 0 || number >= NSIG)
		return -EINVAL;
	if (pid == -1 || pid == INT_MIN)
		return -EPERM;
	pid_t group = pid ? -pid : getpgid(call_thread(call));

	return group >= 0 && descendants_signal(group, number) ? 0 : -ESRCH;
}
