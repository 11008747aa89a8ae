/* Answering a client's request. Nothing here frees anything, or calls back. */
#pragma once

#include "lib/gateway/client.h"

/* @length is -1 when it is not known. */
void reply_head(struct client *client, int status, const struct strv *fields, int64_t length);
void reply_data(struct client *client, const void *bytes, size_t len);

/* The same with no copy, after a head with a length. Leaves @body empty. */
void reply_take(struct client *client, struct buf *body);

/* One that is not @whole ends the connection, so that the client can tell. */
void reply_end(struct client *client, bool whole);

/* All of a reply that gives @reason where tools show it: in the status line, and as JSON. */
void reply_refuse(struct client *client, int status, const char *reason);

/* The same for a server that could not be fetched from, which the user is told as well. */
void reply_failure(struct client *client, const struct host *host, const char *error, bool final);

bool reply_is_congested(const struct client *client);
