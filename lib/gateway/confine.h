/* The gateway's own sandbox: it parses hostile bytes, and holds the user's tokens. */
#pragma once

#include "lib/base/error.h"
#include "lib/base/strv.h"

/*
 * From here on this process reads only the system, writes only in the @writable folders, and
 * starts, traces and signals no program. On a kernel without Landlock its files stay open to it.
 */
MUST_CHECK int confine_gateway(const struct strv *writable, struct error *err);
