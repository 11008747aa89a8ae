/* Showing a host path inside, when links may lie on the way to it. */
#pragma once

#include "launcher/plan.h"

/* Whether contained code may have written @path, which holds no link, in this run or an earlier. */
bool writable_areas_is_writable(const struct job *job, const char *path);

/*
 * The first link on the way to @path that contained code may have made, and that leads out of the
 * area that holds it; NULL if there is none. The caller frees it.
 */
char *writable_areas_planted_link(const struct job *job, const char *path);
