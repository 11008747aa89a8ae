/* One request to OSV, with its retries, within the time that the settings allow. */
#pragma once

#include "lib/base/json.h"
#include "lib/gateway/gateway.h"

struct osv_reply {
	const cJSON *json; /* NULL when there is no valid answer. */
	const char *trouble; /* Then: why. */
	int64_t took_ms;
};

typedef bool osv_valid(void *context, const cJSON *json);
typedef void osv_done(void *context, const struct osv_reply *reply);

/* POST @json to @path, or GET when it is NULL. @done is called once, after this has returned. */
void osv_request(struct gateway *gateway, const char *path, const char *json, osv_valid *valid,
		 osv_done *done, void *context);
