/* What a project's files ask for counts only once `nvx trust` has approved it. */
#pragma once

#include "shims/config/reading.h"

/*
 * Note the claim that the text makes for @origin, and say whether it stands: the user's own always
 * does. If not, a notice says so. The text must hold no secret.
 */
PRINTF(3, 4)
bool claim(struct reading *reading, const struct origin *origin, const char *format, ...);

/* Let the tool inside replace the variables in a project's @text: by a placeholder if @secret. */
void claim_variables(struct reading *reading, const struct origin *origin, const char *text,
		     bool secret);
