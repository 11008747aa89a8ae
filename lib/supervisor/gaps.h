/* What a tier leaves open on this kernel, for `nvx doctor`. */
#pragma once

#include "lib/supervisor/sandbox.h"

/* Add a notice for each gap: its event is "gap", and its subject a stable name. */
void sandbox_gaps(enum tier tier, struct notices *gaps);
