#include "lib/gateway/inspect/osv_request.h"

#include <limits.h>

#include "lib/base/clock.h"
#include "lib/base/mem.h"
#include "lib/base/str.h"
#include "lib/gateway/document.h"

#define TRIES 2
#define BUSY_TRIES 5
#define BUSY_PAUSE_MS 250 /* It doubles with each try. */
#define UNREACHABLE_MS 5000 /* A connection that failed so slowly is not tried again. */
#define CLOCK_SLACK_MS 10 /* libcurl's clock is not ours. */

struct osv_request {
	struct gateway *gateway;
	char *url;
	char *json;
	osv_valid *valid;
	osv_done *done;
	void *context;
	int64_t started;
	unsigned tries;
};

static void send_after(struct osv_request *request, int64_t pause_ms);

static int64_t time_left(const struct osv_request *request)
{
	return request->started + request->gateway->spec.checks.osv_timeout * INT64_C(1000) -
	       clock_ms();
}

static char *describe(const struct osv_request *request, const struct document *document)
{
	if (document->status == 200)
		return xstrdup("OSV's answer was garbled");
	if (document->status)
		return xasprintf("OSV answered with status %d", document->status);
	if (time_left(request) <= CLOCK_SLACK_MS)
		return xasprintf("OSV gave no answer in %u s",
				 request->gateway->spec.checks.osv_timeout);
	return xasprintf("cannot reach OSV (%s)", document->error);
}

/* How long to pause before another try, or -1 for none. A busy server is given time. */
static int64_t next_pause(const struct osv_request *request, const struct document *document)
{
	const char *asked = http_field(&document->headers, "retry-after");
	uint64_t seconds;

	if (!document->status && clock_ms() - request->started > UNREACHABLE_MS)
		return -1;
	if (document->status != 429 && document->status != 503)
		return request->tries < TRIES ? 0 : -1;
	if (request->tries == BUSY_TRIES)
		return -1;
	if (asked && str_to_uint(asked, INT_MAX, &seconds))
		return (int64_t)seconds * 1000;
	return BUSY_PAUSE_MS << (request->tries - 1);
}

static void on_document(void *context, struct document *document)
{
	struct osv_request *request = context;
	autojson cJSON *json = document->status == 200 ? json_parse(buf_str(&document->body),
								    document->body.len, NULL)
						       : NULL;
	bool valid = json && request->valid(request->context, json);
	int64_t pause_ms = valid ? -1 : next_pause(request, document);

	if (pause_ms >= 0 && pause_ms + CLOCK_SLACK_MS < time_left(request)) {
		send_after(request, pause_ms);
		return;
	}

	autofree char *trouble = valid ? NULL : describe(request, document);

	request->done(request->context, &(struct osv_reply){ valid ? json : NULL, trouble,
							     clock_ms() - request->started });
	free(request->url);
	free(request->json);
	free(request);
}

static void send_now(evutil_socket_t fd, short what, void *context)
{
	struct osv_request *request = context;
	int64_t left = time_left(request);
	autoclear(url) url = { 0 };

	(void)fd;
	(void)what;
	request->tries++;
	if (left <= 0 || url_parse(&url, request->url, NULL) < 0)
		on_document(request, &(struct document){ .error = "its URL is not valid" });
	else
		document_query(request->gateway, &url, request->json,
			       left < INT_MAX ? (int)left : INT_MAX, on_document, request);
}

static void send_after(struct osv_request *request, int64_t pause_ms)
{
	event_base_once(request->gateway->base, -1, EV_TIMEOUT, send_now, request,
			&(struct timeval){ pause_ms / 1000, pause_ms % 1000 * 1000 });
}

void osv_request(struct gateway *gateway, const char *path, const char *json, osv_valid *valid,
		 osv_done *done, void *context)
{
	struct osv_request *request = xcalloc(1, sizeof(*request));

	*request = (struct osv_request){
		.gateway = gateway,
		.url = xasprintf("%s/%s", gateway->spec.checks.osv_url, path),
		.json = xstrdup(json),
		.valid = valid,
		.done = done,
		.context = context,
		.started = clock_ms(),
	};
	send_after(request, 0);
}
