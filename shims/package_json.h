/* The manifest that the managers of the npm ecosystem share. */
#pragma once

#include "lib/project/layout.h"

extern const struct manifest_format package_json_format;

/* As its members(), from the trees of a manifest and a workspace file. Either may be NULL. */
void package_json_members(const cJSON *manifest, const cJSON *workspace, struct strv *patterns);
