/* Whether what a package says of its platforms rules this machine out. In doubt it does not. */
#pragma once

#include "lib/base/json.h"

/* By the "os", "cpu" and "libc" of package.json, as members of @fields. */
bool platform_fields_exclude(const cJSON *fields);

/* By Yarn's "(os=darwin | os=win32) & cpu=x64". @conditions may be NULL. */
bool platform_conditions_exclude(const char *conditions);

/* By a Python marker as uv writes it: "(A and B) or C". @marker may be NULL. */
bool platform_marker_excludes(const char *marker);
