#include "lib/sandbox/landlock.h"

#include <errno.h>
#include <sys/prctl.h>
#include <sys/stat.h>

#include "lib/base/file.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "lib/base/tree.h"

/* The kernel's values, which older headers lack. */
#define CREATE_RULESET_VERSION 1
#define RULE_PATH_BENEATH 1
#define FS_EXECUTE (1ULL << 0)
#define FS_WRITE_FILE (1ULL << 1)
#define FS_READ_FILE (1ULL << 2)
#define FS_READ_DIR (1ULL << 3)
#define FS_MAKE_CHAR (1ULL << 6)
#define FS_MAKE_BLOCK (1ULL << 11)
#define FS_REFER (1ULL << 13)
#define FS_TRUNCATE (1ULL << 14)
#define FS_IOCTL_DEV (1ULL << 15)
#define NET_TCP_CONNECT (1ULL << 1)
#define SCOPE_ABSTRACT_SOCKETS_AND_SIGNALS 3ULL

struct ruleset_attr {
	uint64_t files, network, scopes;
};

struct __attribute__((packed)) path_beneath_attr {
	uint64_t allowed_access;
	int32_t parent_fd;
};

#define READ (FS_EXECUTE | FS_READ_FILE | FS_READ_DIR)
#define WRITE (((FS_TRUNCATE << 1) - 1) & ~(FS_MAKE_CHAR | FS_MAKE_BLOCK))
#define DEVICE (FS_READ_FILE | FS_READ_DIR | FS_WRITE_FILE | FS_TRUNCATE | FS_IOCTL_DEV)
#define OF_A_FILE (FS_EXECUTE | FS_READ_FILE | FS_WRITE_FILE | FS_TRUNCATE | FS_IOCTL_DEV)

struct ruleset {
	int fd;
	uint64_t handled;
	const struct sandbox_plan *plan;
};

struct path_rule {
	const char *path;
	uint64_t access;
};

static const struct path_rule in_own_root[] = { { "/", READ }, { "/dev", DEVICE } };

/* Not /dev/pts, which holds the user's other terminals. */
static const struct path_rule on_host[] = {
	{ "/proc", READ },	 { "/dev/null", DEVICE },   { "/dev/zero", DEVICE },
	{ "/dev/full", DEVICE }, { "/dev/random", DEVICE }, { "/dev/urandom", DEVICE },
	{ "/dev/tty", DEVICE },
};

int landlock_abi(void)
{
	static long abi; /* -1 for none. */

	if (!abi)
		abi = KERNEL_CALL(landlock_create_ruleset, NULL, 0, CREATE_RULESET_VERSION);
	return abi < 0 ? 0 : (int)abi;
}

static int allow_fd(const struct ruleset *rules, int fd, uint64_t access)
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

static int allow(const struct ruleset *rules, const char *path, uint64_t access, struct error *err)
{
	autoclose int fd = file_open_exact(path, O_PATH | (access == WRITE ? 0 : O_NOFOLLOW), err);

	if (fd < 0)
		return -1;
	return allow_fd(rules, fd, access) < 0 ? error_errno(err, "allow %s", path) : 0;
}

/* Rules only grant, so a folder with something hidden in it is allowed entry by entry. */
static int allow_reading(const struct ruleset *rules, const char *path, struct error *err)
{
	autoclear(strv) names = { 0 };
	bool holds_hidden = false;

	array_each(mount, rules->plan->mounts, rules->plan->mount_count) {
		const char *rest =
			mount->kind == MOUNT_HIDE ? path_below(mount->target, path) : NULL;

		if (rest && !*rest)
			return 0;
		holds_hidden |= rest != NULL;
	}
	if (!holds_hidden)
		return allow(rules, path, READ, err);
	if (allow(rules, path, FS_READ_DIR, err) < 0 || tree_list(AT_FDCWD, path, &names, err) < 0)
		return -1;
	strv_each(name, &names) {
		autofree char *entry = path_join(path, name);

		if (allow_reading(rules, entry, err) < 0 && err->code != ENOENT)
			return -1;
	}
	return 0;
}

static bool holds_read_only(const struct sandbox_plan *plan, const char *path)
{
	array_each(mount, plan->mounts, plan->mount_count)
		if (!mount_writes_host(mount) && path_within(mount->target, path) &&
		    sandbox_plan_find(plan, mount->target) == mount)
			return true;
	return false;
}

/* The same for writing. Such a folder itself stays as it is: it gains and loses no entry. */
static int allow_writing_around(const struct ruleset *rules, const char *path, struct error *err)
{
	autoclear(strv) names = { 0 };

	if (!mount_writes_host(sandbox_plan_find(rules->plan, path)))
		return 0;
	if (!holds_read_only(rules->plan, path))
		return allow(rules, path, WRITE, err);
	if (allow(rules, path, FS_READ_DIR, err) < 0 || tree_list(AT_FDCWD, path, &names, err) < 0)
		return -1;
	strv_each(name, &names) {
		autofree char *entry = path_join(path, name);

		if (allow_writing_around(rules, entry, err) < 0 && err->code != ENOENT &&
		    err->code != ELOOP)
			return -1;
	}
	return 0;
}

static int allow_mounts(const struct ruleset *rules, enum tier tier, struct error *err)
{
	array_each(mount, rules->plan->mounts, rules->plan->mount_count) {
		bool writable = mount_writes_host(mount) || mount->kind == MOUNT_SCRATCH;

		if (writable && sandbox_plan_find(rules->plan, mount->target) == mount &&
		    (tier == TIER_LANDLOCK && rules->plan->keep_read_only
			     ? allow_writing_around(rules, mount->target, err)
			     : allow(rules, mount->target, WRITE, err)) < 0)
			return -1;
		if (mount->kind == MOUNT_READ && tier == TIER_LANDLOCK &&
		    allow_reading(rules, mount->target, err) < 0)
			return -1;
	}
	return 0;
}

/* For /dev/stdout and the like. Pipes and sockets take no rule, and need none. */
static void allow_streams(const struct ruleset *rules)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
		int mode = fcntl(fd, F_GETFL);
		struct stat st;

		if (fstat(fd, &st) < 0 || S_ISDIR(st.st_mode) || (mode & O_PATH))
			continue;
		mode &= O_ACCMODE;
		allow_fd(rules, fd,
			 FS_IOCTL_DEV | (mode == O_WRONLY ? 0 : FS_READ_FILE) |
				 (mode == O_RDONLY ? 0 : FS_WRITE_FILE | FS_TRUNCATE));
	}
}

int landlock_build(const struct setup *setup, struct error *err)
{
	int abi = landlock_abi();
	bool own_root = setup->tier == TIER_NAMESPACES;
	struct ruleset_attr attr = {
		.files = ((FS_REFER << 1) - 1) | (abi >= ABI_TRUNCATE ? FS_TRUNCATE : 0) |
			 (abi >= ABI_IOCTL ? FS_IOCTL_DEV : 0),
		.network = abi >= ABI_TCP && setup_brokers_tcp(setup) ? NET_TCP_CONNECT : 0,
		.scopes = abi >= ABI_SCOPES ? SCOPE_ABSTRACT_SOCKETS_AND_SIGNALS : 0,
	};
	autoclose int fd = KERNEL_CALL(landlock_create_ruleset, &attr, sizeof(attr), 0);
	struct ruleset rules = { fd, attr.files, setup->plan };
	const struct path_rule *places = own_root ? in_own_root : on_host;

	if (fd < 0)
		return error_errno(err, "create a Landlock ruleset");
	array_each(place, places, own_root ? ARRAY_LEN(in_own_root) : ARRAY_LEN(on_host))
		if (allow(&rules, place->path, place->access, err) < 0 && err->code != ENOENT)
			return -1;
	allow_streams(&rules);
	return allow_mounts(&rules, setup->tier, err) < 0 ? -1 : take_fd(&fd);
}

static int allow_all(const struct ruleset *rules, const char *const *paths, uint64_t access,
		     struct error *err)
{
	for (; *paths; paths++) {
		autoclose int fd = open(*paths, O_PATH | O_CLOEXEC);

		if (fd >= 0 && allow_fd(rules, fd, access) < 0)
			return error_errno(err, "allow %s", *paths);
	}
	return 0;
}

int landlock_folders(const char *const *readable, const char *const *writable, struct error *err)
{
	int abi = landlock_abi();
	struct ruleset_attr attr = {
		.files = ((FS_REFER << 1) - 1) | (abi >= ABI_TRUNCATE ? FS_TRUNCATE : 0),
		.scopes = abi >= ABI_SCOPES ? SCOPE_ABSTRACT_SOCKETS_AND_SIGNALS : 0,
	};
	autoclose int fd = KERNEL_CALL(landlock_create_ruleset, &attr, sizeof(attr), 0);
	const struct ruleset rules = { fd, attr.files, NULL };

	if (fd < 0)
		return error_errno(err, "create a Landlock ruleset");
	if (allow_all(&rules, readable, READ, err) < 0 ||
	    allow_all(&rules, writable, WRITE, err) < 0)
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
