/* Time, for durations and for records. */
#pragma once

#include <time.h>

#include "lib/base/defs.h"

/* Milliseconds from an arbitrary start. Never goes back. */
int64_t clock_ms(void);

/* "2026-01-31T09:30:00Z". The caller frees it. */
char *clock_format(time_t when);

/* Read an RFC 3339 time, with any fraction and offset, or a plain date (UTC). */
bool clock_parse(const char *text, time_t *when);
