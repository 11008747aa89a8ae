/* Names that are one slip away from a popular package's. Pure. */
#pragma once

#include "lib/base/enums.h"

/* The shipped names of @ecosystem, the most used first, each with a newline after it. */
const char *lookalike_names(enum ecosystem ecosystem);

/*
 * The popular name that @name, as package_name() spells it, was probably meant to be. NULL when
 * there is none, or when @name is itself a shipped name. The caller frees it.
 */
char *lookalike_meant(enum ecosystem ecosystem, const char *name);
