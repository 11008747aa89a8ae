/* Where install scripts and managers download from, and what may be read there. Pure. */
#pragma once

#include "lib/base/url.h"

bool download_sources_has_host(const struct host *host);

/* Whether @method may be used on @url, whose path is plain. */
bool download_sources_permit(const char *method, const struct url *url);

/* Whether @method on @path is one of the requests by which git fetches. */
bool download_sources_is_git_fetch(const char *method, const char *path);

/* Git's "url.BASE.insteadOf" keys, each followed by a spelling that it replaces; then NULL. */
extern const char *const sources_git_rewrites[];
