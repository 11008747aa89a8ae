/* Packages' commands that would take the place of a system program in later scripts and hooks. */
#pragma once

#include "lib/project/baseline.h"
#include "shims/job.h"

/*
 * Take out those of @inventory that no direct dependency supplies, going by the manifests in
 * @before and by what @job's command line names. @job is NULL for a run that was killed, and @began
 * is when the run did.
 */
void shadowing_check(const struct inventory *inventory, const struct baseline *before,
		     const struct job *job, time_t began, struct notices *notices);

/*
 * The program that a command called @name would hide on PATH, or just @name for one that is
 * trusted on sight; else NULL. Programs below @root do not count. The caller frees it.
 */
char *shadowing_find(const char *name, const char *root);
