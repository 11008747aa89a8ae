/* How many downloads a manager starts at once. */
#pragma once

#include "lib/base/strv.h"

/* Add the variables to @env that hold every manager to @downloads. */
void concurrency_limit(struct strv *env, unsigned downloads);
