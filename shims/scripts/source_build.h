/* uv's build of a Python dependency from source, which counts as its install script. */
#pragma once

#include "shims/scripts/package_script.h"

/* Whether @request is for one, and then fill in the empty @script. */
bool source_build_locate(struct package_script *script, const struct script_request *request);
