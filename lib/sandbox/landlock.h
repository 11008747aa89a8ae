/* Landlock: what the kernel offers, and the rules for a plan. */
#pragma once

#include "lib/base/error.h"
#include "lib/sandbox/setup.h"

/* The ABI that first has each. Below REFER no file can move between folders, so installs fail. */
enum { ABI_REFER = 2, ABI_TRUNCATE = 3, ABI_TCP = 4, ABI_IOCTL = 5, ABI_SCOPES = 6 };

/* 0 where Landlock is absent or switched off. */
int landlock_abi(void);

/* A ruleset that allows what @setup's plan shows, and reopening the standard streams. */
MUST_CHECK int landlock_build(const struct setup *setup, struct error *err);

/*
 * A ruleset for a helper of ours: it reads in @readable, where they exist, and writes in @writable.
 * Where the kernel can, it also signals no other process and reaches no abstract socket.
 */
MUST_CHECK int landlock_folders(const char *const *readable, const char *const *writable,
				struct error *err);

/* Bind this process and its descendants to @ruleset, which is -1 for none, and to no_new_privs. */
MUST_CHECK int landlock_enter(int ruleset, struct error *err);
