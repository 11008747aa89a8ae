/* The gateway's own sandbox: it parses hostile bytes, and holds the user's tokens. */
#pragma once

#include <seccomp.h>

#include "lib/base/error.h"
#include "lib/base/strv.h"

/*
 * From here on this process reads only the system, writes only in the @writable folders, and
 * makes only the system calls that confine.c lists: it starts, traces and signals no program, and
 * reaches no Unix socket. On a kernel without Landlock its files stay open to it.
 */
MUST_CHECK int confine_gateway(const struct strv *writable, struct error *err);

/* That list as a filter for @arch, which the caller releases; or NULL. */
scmp_filter_ctx confine_filter(uint32_t arch);
