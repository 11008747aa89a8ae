/* The secrets that nvx can know: those in the caller's variables, .env files and .npmrc files. */
#pragma once

#include "lib/base/strv.h"
#include "lib/project/project.h"

void secrets_collect(const struct project *project, struct strv *secrets);

/* Add those in the NAME=VALUE lines of @text, which is cut up meanwhile. */
void secrets_from_lines(char *text, struct strv *secrets);
