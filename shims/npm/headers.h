/* Node's own headers, so that node-gyp builds without a download. */
#pragma once

#include "shims/config/config_reader.h"

void headers_plan(struct config_reader *reading);
