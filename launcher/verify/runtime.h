/* The host's own node. */
#pragma once

#include "shims/job.h"

struct runtime {
	char *path; /* Past links and version managers. */
	char *version; /* "v22.13.0" */
	const char *permission_flag; /* Static. */
};

/* Fails with status 127 if there is none, and 69 if it has no permission model. */
MUST_CHECK int runtime_find(struct runtime *runtime, struct job *job, struct error *err);

/* Whether @path, as typed, names the node that runtime_find() takes for the struct job @job. */
bool runtime_is_host(const char *path, const void *job);

void runtime_clear(struct runtime *runtime);
