#include "lib/gateway/reply.h"

#include <inttypes.h>

#include "lib/base/mem.h"
#include "lib/base/str.h"
#include "lib/gateway/refusals.h"

#define PHRASE_MAX 400

/* Tools show these to people. */
static const struct {
	int status;
	const char *phrase;
} phrases[] = {
	{ 200, "OK" },		 { 206, "Partial Content" },	 { 302, "Found" },
	{ 304, "Not Modified" }, { 401, "Unauthorized" },	 { 403, "Forbidden" },
	{ 404, "Not Found" },	 { 429, "Too Many Requests" },	 { 500, "Internal Server Error" },
	{ 502, "Bad Gateway" },	 { 503, "Service Unavailable" },
};

static struct evbuffer *queue(const struct client *client)
{
	return bufferevent_get_output(client->stream);
}

static bool wants_body(const struct client *client)
{
	return !str_eq(client->request.method, "HEAD");
}

static void add_head(struct client *client, int status, const char *phrase,
		     const struct strv *fields, int64_t length)
{
	bool empty = status == 204 || status == 304;

	client->chunked = length < 0 && !empty && wants_body(client) && !client->request.old;
	evbuffer_add_printf(queue(client), "HTTP/1.1 %d %s\r\n", status, phrase);
	strv_each(field, fields)
		evbuffer_add_printf(queue(client), "%s\r\n", field);
	if (length >= 0 && !empty)
		evbuffer_add_printf(queue(client), "content-length: %" PRId64 "\r\n", length);
	evbuffer_add_printf(queue(client), "%sconnection: %s\r\n\r\n",
			    client->chunked ? "transfer-encoding: chunked\r\n" : "",
			    client->request.closes ? "close" : "keep-alive");
}

void reply_head(struct client *client, int status, const struct strv *fields, int64_t length)
{
	const char *phrase = "Status";

	array_each(known, phrases, ARRAY_LEN(phrases))
		if (known->status == status)
			phrase = known->phrase;
	add_head(client, status, phrase, fields, length);
}

void reply_data(struct client *client, const void *bytes, size_t len)
{
	if (!len || !wants_body(client))
		return;
	if (client->chunked)
		evbuffer_add_printf(queue(client), "%zx\r\n", len);
	evbuffer_add(queue(client), bytes, len);
	if (client->chunked)
		evbuffer_add(queue(client), "\r\n", 2);
}

static void release(const void *bytes, size_t len, void *gateway)
{
	((struct gateway *)gateway)->held_bytes -= len;
	free((void *)bytes);
}

void reply_take(struct client *client, struct buf *body)
{
	size_t len = body->len;

	if (len && wants_body(client)) {
		client->gateway->held_bytes += len;
		evbuffer_add_reference(queue(client), buf_take(body), len, release,
				       client->gateway);
	}
	buf_clear(body);
}

void reply_end(struct client *client, bool whole)
{
	if (whole && client->chunked)
		evbuffer_add_printf(queue(client), "0\r\n\r\n");
	client->state = whole && !client->request.closes ? CLIENT_ANSWERED : CLIENT_CLOSING;
	event_active(client->step, EV_TIMEOUT, 0);
}

void reply_refuse(struct client *client, int status, const char *reason)
{
	autofree char *phrase = xasprintf("nvx: %.*s", PHRASE_MAX, reason);
	autojson cJSON *object = cJSON_CreateObject();
	autoclear(strv) fields = { 0 };

	for (unsigned char *at = (unsigned char *)phrase; *at; at++)
		if (*at < ' ' || *at > '~')
			*at = '?';
	cJSON_AddStringToObject(object, "error", phrase);
	autofree char *body = json_line(object);

	strv_add_all(&fields, WORDS("content-type: application/json", "cache-control: no-store"));
	add_head(client, status, phrase, &fields, (int64_t)strlen(body));
	reply_data(client, body, strlen(body));
	reply_end(client, true);
}

/* Tools retry a 502 for a minute or more, and a 403 not at all. */
void reply_failure(struct client *client, const struct host *host, const char *error, bool final)
{
	autofree char *reason = refusals_failure(client->scope, host, error, final);

	reply_refuse(client, final ? 403 : 502, reason);
}

bool reply_is_congested(const struct client *client)
{
	return evbuffer_get_length(queue(client)) >= CLIENT_QUEUE_MAX;
}
