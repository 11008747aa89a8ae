/* Telling the user which settings were left out. */
#pragma once

#include "lib/policy/policy.h"

/* Add one notice for each origin and cause. */
void left_out_report(const struct policy *policy, const struct policy_query *query,
		     struct notices *notices);
