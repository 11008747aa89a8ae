/* The lines that make a shell read nvx's hook. */
#pragma once

#include "lib/base/error.h"

enum syntax { SYNTAX_SH, SYNTAX_FISH };

/*
 * Whole lines, which do nothing once nvx is removed. The caller frees them. NULL if this nvx is
 * not installed, or is installed where PATH cannot name it.
 */
char *hook_code(enum syntax syntax, struct error *err);
