/* Which requests only read from a registry. Pure. */
#pragma once

#include "lib/ecosystems/ecosystem.h"
#include "lib/gateway/bodies.h"
#include "lib/gateway/http.h"

#define READ_PATH_MAX 1024
#define READ_QUERY_MAX 256
#define READ_SIGNED_QUERY_MAX 2048 /* Of a package file, whose URL may carry a signature. */
#define READ_FIELDS_MAX 2048 /* The headers that are passed on, together. */

enum read_kind {
	READ_REFUSED,
	READ_PACKAGES, /* A GET or HEAD, for the inspector to judge. */
	READ_SERVICE, /* A known route that is about no one package's contents: audits, keys. */
	READ_UNKNOWN, /* A GET or HEAD among the services that is none of them. */
};

/* @path is plain, and @below is its part below the registry's own, or NULL. */
enum read_kind reads_judge(enum ecosystem ecosystem, const char *method, const char *path,
			   const char *below);

/*
 * Why @request, for @path, carries more than a read needs; or NULL. Its headers in @fields go on.
 * Only a POST's body does.
 */
const char *reads_excess(const struct http_request *request, const char *path, size_t query_max,
			 const char *const *fields);
