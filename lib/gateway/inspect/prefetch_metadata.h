/*
 * npm asks for a project's listings one after another. Those that the download cache holds are
 * revalidated side by side meanwhile, so the registry hears no name that it has not heard before.
 */
#pragma once

#include "lib/gateway/gateway.h"

/* The zero value has not begun. */
struct ahead {
	struct gateway *gateway;
	char *accept;
	struct strv urls;
	size_t next;
};

/* The client has asked @registry for its first listing, as @accept, and will ask for @names. */
void prefetch_metadata_begin(struct ahead *ahead, struct gateway *gateway,
			     const struct registry *registry, const char *accept,
			     const struct strv *names);
