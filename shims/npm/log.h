/* The log that npm names when it fails is at a path that exists only inside. */
#pragma once

#include "shims/config.h"

#define NPM_CACHE "npm" /* In the slot. */

/* After a failed run, copy its log to where no sandbox can change it, and say where. */
void log_keep(struct config_run *run);
