/* http and https URLs. Pure. */
#pragma once

#include "lib/base/host.h"

#define URL_MAX 16384

struct url {
	bool tls;
	struct host host;
	char *userinfo; /* Before the "@", still percent-encoded; NULL when absent. */
	char *path; /* From its "/" on, with the query and without the fragment. */
};

/* Refuses other schemes, spaces, controls and backslashes. An error never quotes the userinfo. */
MUST_CHECK int url_parse(struct url *url, const char *text, struct error *err);

/* The URL without its userinfo or a default port. The caller frees it. */
char *url_format(const struct url *url);

/* The part of @url's path below @base's, with no leading "/"; NULL for another origin or path. */
const char *url_below(const struct url *url, const struct url *base);

/* @text with %XX decoded, or NULL if an escape is malformed or a NUL. The caller frees it. */
char *url_decode(const char *text);

/* Its scheme, host and path, for url_clear() to release. */
struct url url_copy(const struct url *url);

void url_clear(struct url *url);
