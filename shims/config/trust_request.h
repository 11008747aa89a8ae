/* What a project's files ask for counts only once `nvx trust` has approved it. */
#pragma once

#include "shims/config/config_reader.h"

/*
 * Note the claim that the text makes for @origin, and say whether it stands: the user's own always
 * does. If not, a notice of @level says so. The text must hold no secret.
 */
PRINTF(4, 5)
bool trust_request_at(struct config_reader *reading, enum notice_level level,
		      const struct config_origin *origin, const char *format, ...);

#define claim(reading, ...) trust_request_at(reading, NOTICE_IF_FAILED, __VA_ARGS__)

/* The file that made a claim. A claim is stored as "FILE: TEXT". The caller frees the result. */
char *trust_request_file(const char *stored);

/* Let the tool inside replace the variables in a project's @text: by a placeholder if @secret. */
void trust_request_variables(struct config_reader *reading, const struct config_origin *origin,
			     const char *text, bool secret);
