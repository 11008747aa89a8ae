/* The manifest that the managers of the npm ecosystem share. */
#pragma once

#include "lib/project/layout.h"

extern const struct manifest_format package_json_format;
