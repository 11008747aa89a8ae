/* One line for each kind of thing that the checks found in many packages. */
#pragma once

#include "lib/base/notice.h"
#include "lib/checks/check_rules.h"

/* Fold the verbose notices of advisories, held versions and unchecked packages in @notices. */
void summary_add(struct notices *notices, const struct check_rules *rules);
