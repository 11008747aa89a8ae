/* The first tier: init is process 1 of new namespaces, so the kernel ends everything with it. */
#pragma once

#include "lib/base/error.h"
#include "lib/sandbox/setup.h"

/* Start init, and return its process id. It tells the outcome on @setup's events. */
MUST_CHECK pid_t namespaces_start(const struct setup *setup, struct error *err);

/* Whether a step that failed with @code was forbidden, and did not just run out of something. */
bool namespaces_denied(int code);
