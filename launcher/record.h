/* A run's entry in the audit record. */
#pragma once

#include "launcher/plan.h"

/* @wait_status is -1 when nvx does not wait. A failure to record becomes a notice of the job. */
void record_run(struct plan *plan, const char *tier, int wait_status, int64_t duration_ms);
