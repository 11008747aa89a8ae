/* Landlock: what the kernel offers, and making and entering a ruleset. */
#pragma once

#include "lib/base/error.h"

/* The ABI that first has each. Below REFER no file can move between folders, so installs fail. */
enum { ABI_REFER = 2, ABI_TRUNCATE = 3, ABI_TCP = 4, ABI_IOCTL = 5, ABI_SCOPES = 6 };

/* The kernel's rights, which older headers lack, and the sets of them that nvx grants. */
#define FS_EXECUTE (1ULL << 0)
#define FS_WRITE_FILE (1ULL << 1)
#define FS_READ_FILE (1ULL << 2)
#define FS_READ_DIR (1ULL << 3)
#define FS_MAKE_CHAR (1ULL << 6)
#define FS_MAKE_BLOCK (1ULL << 11)
#define FS_REFER (1ULL << 13)
#define FS_TRUNCATE (1ULL << 14)
#define FS_IOCTL_DEV (1ULL << 15)
#define FS_READ (FS_EXECUTE | FS_READ_FILE | FS_READ_DIR)
#define FS_WRITE (((FS_TRUNCATE << 1) - 1) & ~(FS_MAKE_CHAR | FS_MAKE_BLOCK))

struct ruleset {
	int fd;
	uint64_t handled;
};

/* 0 where Landlock is absent or switched off. */
int landlock_abi(void);

/*
 * Start @rules, which deny all that @abi can of files, signals and abstract sockets. Returns its
 * descriptor, which the caller closes.
 */
MUST_CHECK int landlock_create(struct ruleset *rules, int abi, bool denies_tcp, struct error *err);

/* Grant @access to the file @fd, or below the folder. Returns -1 with errno set. */
int landlock_allow(const struct ruleset *rules, int fd, uint64_t access);

/*
 * A ruleset for a helper of ours: it reads in @readable, where they exist, and writes in @writable.
 * Where the kernel can, it also signals no other process and reaches no abstract socket.
 */
MUST_CHECK int landlock_folders(const char *const *readable, const char *const *writable,
				struct error *err);

/* Bind this process and its descendants to @ruleset, which is -1 for none, and to no_new_privs. */
MUST_CHECK int landlock_enter(int ruleset, struct error *err);
