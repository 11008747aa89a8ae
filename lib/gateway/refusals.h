/* Telling the user what was refused or could not be had: once for each scope, host and cause. */
#pragma once

#include "lib/base/url.h"
#include "lib/gateway/scopes.h"

#define REFUSALS_MAX 100

/* Each returns the same in words for the client, which the caller frees. */
char *refusals_host(struct scope *scope, const struct host *host);
char *refusals_path(struct scope *scope, const char *method, const struct url *url);
char *refusals_write(struct scope *scope, const char *method, const struct url *url);
char *refusals_unidentified(struct scope *scope, const struct url *url);
char *refusals_excess(struct scope *scope, const char *method, const struct url *url,
		      const char *why);
char *refusals_failure(struct scope *scope, const struct host *host, const char *error, bool final);

/* A script has gone before it was known what @host is. Tell of it, unless it may be reached. */
void refusals_unanswered(struct scope *scope, const struct host *host);

/* A client went past a limit, or sent what cannot be read. */
void refusals_request(struct scope *scope, const char *why);

/* A registry answered 401. */
void refusals_login(struct scope *scope, const struct url *url, bool had_credential);
