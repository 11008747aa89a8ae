#include "lib/sandbox/landlock.h"

#include <errno.h>
#include <sys/prctl.h>
#include <sys/stat.h>

/* The kernel's values, which older headers lack. */
#define CREATE_RULESET_VERSION 1
#define RULE_PATH_BENEATH 1
#define NET_TCP_CONNECT (1ULL << 1)
#define SCOPE_ABSTRACT_SOCKETS_AND_SIGNALS 3ULL

struct ruleset_attr {
	uint64_t files, network, scopes;
};

struct __attribute__((packed)) path_beneath_attr {
	uint64_t allowed_access;
	int32_t parent_fd;
};

#define OF_A_FILE (FS_EXECUTE | FS_READ_FILE | FS_WRITE_FILE | FS_TRUNCATE | FS_IOCTL_DEV)

int landlock_abi(void)
{
	static long abi; /* -1 for none. */

	if (!abi)
		abi = KERNEL_CALL(landlock_create_ruleset, NULL, 0, CREATE_RULESET_VERSION);
	return abi < 0 ? 0 : (int)abi;
}

int landlock_create(struct ruleset *rules, int abi, bool denies_tcp, struct error *err)
{
	struct ruleset_attr attr = {
		.files = ((FS_REFER << 1) - 1) | (abi >= ABI_TRUNCATE ? FS_TRUNCATE : 0) |
			 (abi >= ABI_IOCTL ? FS_IOCTL_DEV : 0),
		.network = abi >= ABI_TCP && denies_tcp ? NET_TCP_CONNECT : 0,
		.scopes = abi >= ABI_SCOPES ? SCOPE_ABSTRACT_SOCKETS_AND_SIGNALS : 0,
	};

	rules->handled = attr.files;
	rules->fd = KERNEL_CALL(landlock_create_ruleset, &attr, sizeof(attr), 0);
	return rules->fd < 0 ? error_errno(err, "create a Landlock ruleset") : rules->fd;
}

int landlock_allow(const struct ruleset *rules, int fd, uint64_t access)
{
	struct stat st;

	if (fstat(fd, &st) < 0)
		return -1;
	struct path_beneath_attr rule = {
		.allowed_access =
			access & rules->handled & (S_ISDIR(st.st_mode) ? ~0ULL : OF_A_FILE),
		.parent_fd = fd,
	};

	/* A link needs no rule: where it leads has one, or stays closed. */
	if (S_ISLNK(st.st_mode))
		return 0;
	return KERNEL_CALL(landlock_add_rule, rules->fd, RULE_PATH_BENEATH, &rule, 0);
}

static int allow_all(const struct ruleset *rules, const char *const *paths, uint64_t access,
		     struct error *err)
{
	for (; *paths; paths++) {
		autoclose int fd = open(*paths, O_PATH | O_CLOEXEC);

		if (fd >= 0 && landlock_allow(rules, fd, access) < 0)
			return error_errno(err, "allow %s", *paths);
	}
	return 0;
}

int landlock_folders(const char *const *readable, const char *const *writable, struct error *err)
{
	struct ruleset rules;
	autoclose int fd = landlock_create(&rules, landlock_abi(), false, err);

	if (fd < 0 || allow_all(&rules, readable, FS_READ, err) < 0 ||
	    allow_all(&rules, writable, FS_WRITE, err) < 0)
		return -1;
	return take_fd(&fd);
}

int landlock_enter(int ruleset, struct error *err)
{
	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0)
		return error_errno(err, "set no_new_privs");
	if (ruleset >= 0 && KERNEL_CALL(landlock_restrict_self, ruleset, 0) < 0)
		return error_errno(err, "enter the Landlock ruleset");
	return 0;
}
