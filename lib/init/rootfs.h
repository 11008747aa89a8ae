/* The file system of the namespaces tier: a new root, built from a plan. For init alone. */
#pragma once

#include "lib/base/error.h"
#include "lib/sandbox/sandbox_plan.h"

/* Descriptors, each -1 until it is open. */
struct root {
	int store; /* One tmpfs, out of sight, for all that does not come from the host. */
	int top;
	int proc; /* Writable until the root is entered. */
	int home; /* The scratch home, without what is mounted in it. */
	int folder; /* The one that holds the last mount point. */
	char *folder_path;
	bool folder_in_store;
	dev_t device; /* The store's. */
	unsigned entries; /* In the store. */
	bool is_home; /* The home is "/", so the top stays writable. */
};

/* Make an empty root with /proc and /dev. Nothing here depends on a plan. */
MUST_CHECK int root_create(struct root *root, struct error *err);

MUST_CHECK int root_fill(struct root *root, const struct sandbox_plan *plan, struct error *err);

/* Make it this process's root, and let go of the host's. Only @root->home stays open. */
MUST_CHECK int root_enter(struct root *root, struct error *err);

/* Once it is entered: cover the file @path with an empty one. */
MUST_CHECK int root_hide(const char *path, struct error *err);

/* A detached copy of what is at @path, and of the mounts below it. */
MUST_CHECK int root_copy(const char *path, bool writable, struct error *err);
