/* Release age: which releases of a listing are hidden, and what comes of that. Pure. */
#pragma once

#include "lib/checks/check_rules.h"
#include "lib/checks/package.h"
#include "lib/ecosystems/protocol.h"

/* One package, at one moment. */
struct age {
	const struct check_rules *rules;
	const struct packages *locked;
	enum ecosystem ecosystem;
	const char *name;
	time_t now;
	const struct packages *pinned; /* By a package that may be of any age; or NULL. */
};

/* When what was published at @published is old enough. */
time_t age_passes(const struct check_rules *rules, time_t published);

/* Whether @version, which may be NULL for all of them, may be of any age. */
bool age_exempt(const struct age *age, const char *version);

/* If the package may be of any age, add what its young releases pin exactly to @pinned. */
void age_collect_pins(const struct age *age, const struct listing *listing,
		      struct packages *pinned);

/*
 * Hide the young releases that are not exempt. A tag on one falls back to an earlier release of
 * its channel, or is dropped. Returns whether anything was hidden.
 */
bool age_hide(const struct age *age, struct listing *listing);

/*
 * The hidden release without which @range, a tag or a range of versions, cannot be met; of
 * several, the first to pass. NULL if there is none. A NULL @range is met by any release.
 */
const struct release *age_obstacle(const struct age *age, const struct listing *listing,
				   const char *range);

/* The hidden release that would most likely have been taken for @range, or NULL. */
const struct release *age_missed(const struct age *age, const struct listing *listing,
				 const char *range);
