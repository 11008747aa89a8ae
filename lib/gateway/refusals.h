/* Telling the user what was refused or could not be had: once for each host and cause. */
#pragma once

#include "lib/base/url.h"
#include "lib/gateway/gateway.h"

#define REFUSALS_MAX 100

/* Each returns the same in words for the client, which the caller frees. */
char *refusals_host(struct gateway *gateway, const struct host *host);
char *refusals_path(struct gateway *gateway, const char *method, const struct url *url);
char *refusals_write(struct gateway *gateway, const char *method, const struct url *url);
char *refusals_unidentified(struct gateway *gateway, const struct url *url);
char *refusals_excess(struct gateway *gateway, const char *method, const struct url *url,
		      const char *why);
char *refusals_failure(struct gateway *gateway, const struct host *host, const char *error,
		       bool final);

/* A client went past a limit, or sent what cannot be read. */
void refusals_request(struct gateway *gateway, const char *why);

/* A registry answered 401. */
void refusals_login(struct gateway *gateway, const struct url *url, bool had_credential);
