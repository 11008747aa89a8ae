/* Which Yarn a command comes to: the installed one hands over to the release that a setting names.
 */
#pragma once

#include "shims/manager.h"

enum yarn_generation {
	YARN_UNKNOWN,
	YARN_CLASSIC, /* Yarn 1. */
	YARN_BERRY, /* Yarn 2 and later. */
};

/* What the files prove. A command runs directly only if that is safe with each Yarn that is left.
 */
enum yarn_generation yarn_generation(const struct job *job);

/* Whether the job comes to Yarn 2 or later, with a guess where nothing proves it. */
bool yarn_is_berry(const struct job *job);

/* Whether any settings file would have Yarn hand over to a file that an install can change. */
bool yarn_release_is_installed(const struct job *job);
