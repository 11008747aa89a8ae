/*
 * uv starts each Python that it considers, to ask what it is. In a virtual environment that runs
 * the .pth files of the packages there, and no switch stops it.
 */
#pragma once

#include "shims/manager.h"

/* For a command other than a script that works in @base: contain it, or hide the environments. */
void uv_hold_interpreters(const struct job *job, const char *base, struct direct_plan *plan);
