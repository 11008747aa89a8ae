/* Which requests only read from a registry. Pure. */
#pragma once

#include "lib/base/terms.h"

enum read_kind {
	READ_REFUSED,
	READ_PACKAGES, /* A GET or HEAD, for the inspector to judge. */
	READ_SERVICE, /* A known route that is about no one package's contents: audits, keys. */
};

/* @path is plain, and @below is its part below the registry's own, or NULL. */
enum read_kind reads_judge(enum ecosystem ecosystem, const char *method, const char *path,
			   const char *below);
