/* Version managers whose shims pick a program each time they run, by files that no sandbox sees. */
#pragma once

#include "lib/base/notice.h"
#include "lib/project/project.h"

/* Whether @program is such a shim. */
bool versions_is_shim(const char *program);

/* If so, the command after which its manager finds new global commands; or NULL. */
const char *versions_refresh(const char *program);

/*
 * What @program runs in @project: itself, unless it is such a shim. Where the version manager has
 * no answer it is the next of that name on PATH, and @notices, if given, says so. Links stay.
 */
char *versions_resolve(const char *program, const struct project *project, struct notices *notices,
		       struct error *err);
