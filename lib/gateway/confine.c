#include "lib/gateway/confine.h"

#include <errno.h>
#include <openssl/x509.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/prctl.h>

#include "lib/gateway_api/ca_bundle.h"
#include "lib/sandbox/landlock.h"

#define S(name) SCMP_SYS(name)

static const int denied[] = {
	S(execve),
	S(execveat),
	S(fork),
	S(vfork),
	S(ptrace),
	S(process_vm_readv),
	S(process_vm_writev),
	S(kill),
	S(pidfd_open),
	S(unshare),
	S(setns),
	S(mount),
	S(io_uring_setup),
	S(keyctl),
	S(bpf),
	S(perf_event_open),
	S(userfaultfd),
	S(listen),
	S(chmod),
	S(fchmodat),
	S(truncate),
};

/* libcurl resolves names in threads, so only those can be made. */
static int load_filter(struct error *err)
{
	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
	int result = filter ? 0 : -ENOMEM;

	for (size_t i = 0; i < ARRAY_LEN(denied) && result == 0; i++)
		result = seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), denied[i], 0);
	if (result == 0)
		result = seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), S(clone3), 0);
	if (result == 0)
		result = seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), S(clone), 1,
					  SCMP_A0(SCMP_CMP_MASKED_EQ, CLONE_THREAD, 0));
	if (result == 0)
		result = seccomp_load(filter);
	seccomp_release(filter);
	errno = -result;
	return result < 0 ? error_errno(err, "load its system call filter") : 0;
}

int confine_gateway(const struct strv *writable, struct error *err)
{
	/* The resolver's settings and modules, and the system's CAs. Some may link out of /etc. */
	const char *const *readable =
		WORDS("/etc", "/usr", "/lib", "/lib64", "/run/systemd/resolve", "/run/resolvconf",
		      "/run/NetworkManager", "/mnt/wsl", "/nix/store", "/dev/urandom",
		      "/etc/resolv.conf", "/etc/hosts", "/etc/nsswitch.conf",
		      X509_get_default_cert_dir(), ca_bundle_system_path());
	autoclose int ruleset = -1;

	if (prctl(PR_SET_DUMPABLE, 0, 0, 0, 0) < 0)
		return error_errno(err, "forbid core dumps");
	if (landlock_abi() >= ABI_REFER &&
	    (ruleset = landlock_folders(readable, strv_words(writable), err)) < 0)
		return -1;
	return landlock_enter(ruleset, err) < 0 ? -1 : load_filter(err);
}
