/* A file that judges the code under test: the script, or one named by --contract. */
#pragma once

#include <sys/stat.h>

#include "launcher/verify/git_index.h"
#include "shims/job.h"

struct contract {
	char *name; /* Relative to the workspace, or absolute outside it. */
	char *path; /* Where the run finds it, which may be through links. */
	char *real;
	char *sha256; /* NULL until contract_hash(). */
	struct stat found;
};

/* Find the file that was typed as @typed: in the copy, if @staged has one. Status 64 or 77. */
MUST_CHECK int contract_find(struct contract *contract, const char *typed, const struct job *job,
			     const struct staged *staged, struct error *err);

MUST_CHECK int contract_hash(struct contract *contract, const char *root, struct error *err);

/* Whether it was touched since it was found, even if it was then put back. */
bool contract_changed(const struct contract *contract);

void contract_clear(struct contract *contract);
