/* Settings that have a scope. policy.h has the part that a run uses. */
#pragma once

#include "lib/policy/keys.h"

void scoped_add_package(struct policy *policy, const char *name, const struct policy_key *key,
			const char *value);
void scoped_clear_packages(struct policy *policy);

/* Whether the system's file gives @value, of the list @key, to all of @code. */
bool scoped_in_floor(const struct policy *policy, const struct grantee *code,
		     const struct policy_key *key, const char *value);
