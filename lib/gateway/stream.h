/* Streaming one reply to a client, from upstream or from the download cache, at its pace. */
#pragma once

#include "lib/gateway/client.h"
#include "lib/gateway/fetch.h"

/*
 * Start on @request, but give the client nothing before stream_resume(). With a @key, the reply is
 * a package file that the cache may have or keep. Only the fields with @shown names are passed
 * on; NULL passes all.
 */
struct stream *stream_start(struct client *client, const struct fetch_request *request,
			    const char *key, const char *const *shown);

/* Go on, as far as the client has room. */
void stream_resume(struct stream *relay);

/* NULL is fine. */
void stream_free(struct stream *relay);
