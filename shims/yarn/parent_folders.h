/*
 * Yarn reads the settings and manifest of every folder above the project, the user's real home
 * among them, and fails on one that it cannot open. The Landlock tier cannot make them look absent.
 */
#pragma once

#include "shims/config/config_reader.h"

/* In that tier, have Node take such a file for empty or absent. The scratch home has the user's
 * settings. */
void parent_folders_plan(struct config_reader *reading);
