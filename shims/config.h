/* A manager's own settings: read outside, and turned into what sandbox and gateway need. */
#pragma once

#include "shims/manager.h"

/* The package name that a tool is asked for, to learn its default registry. */
#define SENTINEL_PACKAGE "nvx-registry-probe"

struct manager_config {
	/* Its command line that asks for SENTINEL_PACKAGE in an empty folder, from argv[1] on. */
	const char *const *sentinel;
};

/* Add to @claims what the files of the project at @root ask `nvx trust` to approve. */
PART MUST_CHECK int config_claims(const char *root, struct strv *claims, struct error *err);

PART void config_proxy(const struct job *job, struct strv *env, const char *url);
PART const char *const *config_sentinel(const struct job *job);
