/* Whether an installed package is the registry's package of the name that it gives itself. */
#pragma once

#include "shims/scripts/package_script.h"

/* The name that its manifest gives, or NULL if no package can have that. */
const char *package_origin_claim(const struct package_script *script);

/*
 * False for an alias, a git, URL, file or bundled dependency, and in doubt. @holder is the open
 * folder of that name in @script. It may read every installed manifest.
 */
bool package_origin_is_proven(const struct package_script *script,
			      const struct script_request *request, const struct job *job,
			      int holder);
