/* The first tier: init is process 1 of new namespaces, so the kernel ends everything with it. */
#pragma once

#include "lib/sandbox/setup.h"

/* Set up the namespaces that this process was started in, and go on as init. */
_Noreturn void namespaces_run(const struct setup *setup);
