/*
 * Yarn reads the settings files of every folder above the project, the user's real home among
 * them, and fails on one that it cannot open. The Landlock tier cannot make them look absent.
 */
#pragma once

#include "shims/config/reading.h"

/* In that tier, have Node read such a file as empty. The scratch home has the user's settings. */
void above_plan(struct reading *reading);
