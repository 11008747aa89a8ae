/* The Landlock rules for a plan. */
#pragma once

#include "lib/sandbox/setup.h"

/* A ruleset that allows what @setup's plan shows, and reopening the standard streams. */
MUST_CHECK int plan_ruleset_build(const struct setup *setup, struct error *err);
