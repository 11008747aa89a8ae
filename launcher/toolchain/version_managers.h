/* Version managers whose shims pick a program each time they run, by files that no sandbox sees. */
#pragma once

#include "shims/job.h"

/* Whether @program is such a shim. */
bool version_manager_is_shim(const char *program);

/* Whether the manager behind @shim keeps one runtime and its packages, and no other tools. */
bool version_manager_has_one_runtime(const char *shim);

/*
 * What @program runs in @project: itself, unless it is such a shim. Where the version manager has
 * no answer it is the next of that name on PATH, and @notices, if given, says so. Links stay.
 * The wrapper that asdf and mise put in the place of Node's own package manager is passed over too.
 */
char *version_manager_resolve(const char *program, const struct project *project,
			      struct notices *notices, struct error *err);

/* The name of the version manager that this would run for @program, or NULL. Runs nothing. */
const char *version_manager_asked(const char *program, const struct project *project);

/*
 * Before a direct command. Most version managers put their folder first on PATH, where a script's
 * install would bypass nvx. So make their choice the job's program, and put it on our PATH.
 */
MUST_CHECK int version_manager_keep_shims_first(struct job *job, struct error *err);

/* After a global install: have the job's version manager make its shims. False if none did. */
bool version_manager_reshim(const struct job *job);
