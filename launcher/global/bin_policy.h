/* Which commands a global install may put in place. */
#pragma once

#include "shims/global.h"

/* Whether the file for @command in @place's folder of commands leads to the installed @package. */
bool bin_policy_is_its(const struct global_place *place, const struct global_package *package,
		       const char *command);

/* Why @package may not put the new @command there, or NULL. The caller frees it. */
char *bin_policy_command(const struct job *job, const struct global_place *place,
			 const char *package, const char *command);
