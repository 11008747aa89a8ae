/* What was left in a scratch home, and is about to be lost. */
#pragma once

#include "shims/job.h"

struct home_user {
	struct job *job;
	const char *who; /* "the command" */
	char *(*grant)(const struct home_user *user, const char *path); /* Of writing, or NULL. */
	void *context;
};

/* Add a notice for each large thing in the open @home, which may be -1. */
void leftovers_name(const struct home_user *user, int home);
