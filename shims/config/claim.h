/* What a project's files ask for counts only once `nvx trust` has approved it. */
#pragma once

#include "shims/config/reading.h"

/*
 * Note the claim that the text makes for @origin, and say whether it stands: the user's own always
 * does. If not, a notice of @level says so. The text must hold no secret.
 */
PRINTF(4, 5)
bool claim_at(struct reading *reading, enum notice_level level, const struct origin *origin,
	      const char *format, ...);

#define claim(reading, ...) claim_at(reading, NOTICE_IF_FAILED, __VA_ARGS__)

/* Let the tool inside replace the variables in a project's @text: by a placeholder if @secret. */
void claim_variables(struct reading *reading, const struct origin *origin, const char *text,
		     bool secret);
