/* Errors as values: library code returns -1 and fills one in; main() prints it once. */
#pragma once

#include "lib/base/defs.h"

enum exit_status {
	STATUS_FAILED = 1,
	STATUS_USAGE = 64,
	STATUS_NO_SANDBOX = 69,
	STATUS_REFUSED = 77,
	STATUS_BAD_CONFIG = 78,
	STATUS_NOT_EXECUTABLE = 126,
	STATUS_NOT_FOUND = 127,
};

struct error {
	int status; /* The exit status that fits, or 0 when the caller chooses. */
	int code; /* The errno behind it, or 0. */
	char text[1024];
};

/* Each returns -1. @err may be NULL when the caller has no use for the cause. */
PRINTF(2, 3) int error_set(struct error *err, const char *format, ...);

/* The text, then ": " and what errno says. */
PRINTF(2, 3) int error_errno(struct error *err, const char *format, ...);

/* The text, with the exit status that it calls for. */
PRINTF(3, 4) int error_exit(struct error *err, enum exit_status status, const char *format, ...);

/* Put context in front of what @err already says. */
PRINTF(2, 3) int error_wrap(struct error *err, const char *format, ...);

/* Give @err the exit status @status, unless it has one. */
int error_default(struct error *err, enum exit_status status);
