/* Putting what a mirror holds in the place of the real files: all of them, or none. */
#pragma once

#include "launcher/delivery/mirror.h"

/* Make each real path of @replaced a copy of its mirror, and remove each of @removed. */
MUST_CHECK int swap_in(const struct mirror *mirror, const struct strv *replaced,
		       const struct strv *removed, struct error *err);

/* Finish, or else undo, each swap whose nvx was killed. Cheap when there is none. */
void swap_recover(void);
