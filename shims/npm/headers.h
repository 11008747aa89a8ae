/* Node's own headers, so that node-gyp builds without a download. */
#pragma once

#include "shims/config/reading.h"

void headers_plan(struct reading *reading);
