/* One whole request and its reply: what may be asked of its host, and what goes with it. */
#pragma once

#include "lib/gateway/client.h"
#include "lib/gateway/routes.h"

/* Answer @client's request, whose host has @route. */
struct exchange *exchange_start(struct client *client, enum route route);

/* Go on: the client has room, or the inspector has spoken. */
void exchange_resume(struct exchange *exchange);

/* NULL is fine. */
void exchange_free(struct exchange *exchange);
