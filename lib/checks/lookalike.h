/* Names that are one slip away from a popular package's. Pure. */
#pragma once

#include "lib/ecosystems/ecosystem.h"

/*
 * The popular name that @name, as package_name() spells it, was probably meant to be. NULL when
 * there is none, or when @name is itself a shipped name. The caller frees it.
 */
char *lookalike_meant(enum ecosystem ecosystem, const char *name);
