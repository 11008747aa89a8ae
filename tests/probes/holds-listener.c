/* holds-listener COMMAND...: run it where the one seccomp listener is taken, as on WSL2. */
#include <err.h>
#include <seccomp.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
	int status = 0;

	if (argc < 2 || seccomp_rule_add(filter, SCMP_ACT_NOTIFY, SCMP_SYS(acct), 0) < 0 ||
	    seccomp_load(filter) < 0)
		errx(125, "usage: holds-listener COMMAND...");
	if (fork() == 0) {
		execvp(argv[1], argv + 1);
		err(127, "%s", argv[1]);
	}
	wait(&status);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
