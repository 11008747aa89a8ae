#include "lib/gateway/fetch.h"

#include "lib/base/mem.h"
#include "lib/base/str.h"
#include "lib/gateway/http.h"
#include "lib/gateway/routes.h"
#include "lib/gateway/tunnel.h"

#define QUERY_CONNECT_SECONDS 8L /* A firewall that drops packets must not hold up an install. */

struct fetch {
	struct gateway *gateway;
	const struct fetch_handler *handler;
	void *context;
	struct transfer transfer;
	struct fetch_reply reply;

	struct strv fields;
	struct curl_slist *lines;
	const struct login *login;
	enum reach reach;
	bool follow;
	bool waiting;
	unsigned redirects;
	size_t head_bytes;
	const char *trouble; /* Why we gave up ourselves. */
};

static bool is_redirect(const struct fetch *fetch)
{
	int status = fetch->reply.status;

	return fetch->follow && http_field(&fetch->reply.fields, "location") &&
	       ((status >= 301 && status <= 303) || status == 307 || status == 308);
}

static size_t on_header(char *line, size_t size, size_t count, void *context)
{
	struct fetch *fetch = context;
	struct fetch_reply *reply = &fetch->reply;
	size_t len = size * count;

	fetch->head_bytes += len;
	if (fetch->head_bytes > HTTP_HEAD_MAX) {
		fetch->trouble = "the headers of its reply are over 64 KiB";
		return 0;
	}
	while (len && (line[len - 1] == '\n' || line[len - 1] == '\r'))
		len--;
	if (len >= 5 && memcmp(line, "HTTP/", 5) == 0) {
		strv_clear(&reply->fields);
	} else if (len) {
		http_field_add(&reply->fields, line, len);
	} else {
		long status = 0;
		curl_off_t length = -1;

		curl_easy_getinfo(fetch->transfer.easy, CURLINFO_RESPONSE_CODE, &status);
		curl_easy_getinfo(fetch->transfer.easy, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T,
				  &length);
		reply->status = (int)status;
		reply->length = http_field(&reply->fields, "transfer-encoding") ? -1 : length;
	}
	return size * count;
}

static size_t on_data(char *bytes, size_t size, size_t count, void *context)
{
	struct fetch *fetch = context;
	size_t len = size * count;
	enum fetch_flow flow =
		!len || is_redirect(fetch)
			? FETCH_TAKEN
			: fetch->handler->data(fetch->context, &fetch->reply, bytes, len);

	fetch->waiting = flow == FETCH_WAIT;
	return flow == FETCH_TAKEN ? len : fetch->waiting ? CURL_WRITEFUNC_PAUSE : 0;
}

static void add_line(struct fetch *fetch, const char *line)
{
	fetch->lines = curl_slist_append(fetch->lines, line);
}

static void ask(struct fetch *fetch)
{
	const struct url *url = &fetch->reply.url;
	autofree char *text = url_format(url);

	curl_slist_free_all(take_ptr(&fetch->lines));
	add_line(fetch, "expect:");
	strv_each(field, &fetch->fields)
		if (!fetch->redirects || !str_starts(field, "authorization:"))
			add_line(fetch, field);
	if (fetch->login && fetch->redirects &&
	    !(url_below(url, &fetch->login->url) && http_path_is_plain(url->path)))
		fetch->login = NULL;
	if (fetch->login)
		add_line(fetch, fetch->login->field);

	fetch->head_bytes = 0;
	fetch->reply.status = 0;
	upstream_set(&fetch->transfer, CURLOPT_HTTPHEADER, fetch->lines);
	upstream_set(&fetch->transfer, CURLOPT_URL, text);
	upstream_start(&fetch->transfer, &url->host,
		       upstream_proxy(fetch->gateway, &url->host, url->tls), fetch->reach);
}

/* Returns why not, or NULL. */
static const char *follow(struct fetch *fetch)
{
	struct url *url = &fetch->reply.url;
	autoclear(url) next = { 0 };
	char *location = NULL;

	curl_easy_getinfo(fetch->transfer.easy, CURLINFO_REDIRECT_URL, &location);
	if (++fetch->redirects > FETCH_REDIRECTS_MAX)
		return "it redirects more than 10 times";
	if (!location || url_parse(&next, location, NULL) < 0)
		return "it redirects to something that is no http or https URL";
	if (url->tls && !next.tls)
		return "it redirects from https to http";
	if (fetch->gateway->spec.network == NETWORK_LOOPBACK && !host_is_loopback(&next.host))
		return "it redirects away from loopback, and the network mode is loopback";
	if (!host_eq(&url->host, &next.host))
		fetch->reach = routes_onward_reach(fetch->gateway, url, &next);
	url_clear(url);
	*url = next;
	next = (struct url){ 0 };
	ask(fetch);
	return NULL;
}

static void on_done(void *context)
{
	struct fetch *fetch = context;
	const struct transfer *transfer = &fetch->transfer;

	if (!transfer->error[0] && is_redirect(fetch) && !(fetch->trouble = follow(fetch)))
		return;
	fetch->waiting = false;
	fetch->reply.final = fetch->trouble || transfer->final;
	if (fetch->trouble || transfer->error[0])
		fetch->reply.error = fetch->trouble ? fetch->trouble : transfer->error;
	fetch->handler->done(fetch->context, &fetch->reply);
}

static void set_method(struct transfer *transfer, const struct fetch_request *request)
{
	if (request->body_len || str_in(request->method, WORDS("POST", "PUT", "PATCH"))) {
		upstream_set(transfer, CURLOPT_POSTFIELDSIZE, (long)request->body_len);
		upstream_set(transfer, CURLOPT_POSTFIELDS, request->body ? request->body : "");
	}
	if (str_eq(request->method, "HEAD"))
		upstream_set(transfer, CURLOPT_NOBODY, 1L);
	upstream_set(transfer, CURLOPT_CUSTOMREQUEST, request->method);
}

struct fetch *fetch_start(struct gateway *gateway, const struct fetch_request *request,
			  const struct fetch_handler *handler, void *context)
{
	struct fetch *fetch = xcalloc(1, sizeof(*fetch));
	const struct url *url = request->url;

	*fetch = (struct fetch){
		.gateway = gateway,
		.handler = handler,
		.context = context,
		.transfer = { .done = on_done, .context = fetch, .relays = request->patient },
		.reply.url = url_copy(url),
		.login = request->login,
		.reach = request->reach,
		.follow = request->follow,
	};
	strv_add_all(&fetch->fields, strv_words(request->fields));

	struct transfer *transfer = &fetch->transfer;

	upstream_open(gateway->upstream, transfer);
	set_method(transfer, request);
	upstream_set(transfer, CURLOPT_PATH_AS_IS, 1L);
	upstream_set(transfer, CURLOPT_USERAGENT, "nvx/" NVX_VERSION);
	upstream_set(transfer, CURLOPT_ACCEPT_ENCODING, request->decompress ? "" : NULL);
	upstream_set(transfer, CURLOPT_TIMEOUT_MS, (long)request->timeout_ms);
	if (request->timeout_ms)
		upstream_set(transfer, CURLOPT_CONNECTTIMEOUT, QUERY_CONNECT_SECONDS);
	upstream_set(transfer, CURLOPT_LOW_SPEED_LIMIT, 1L);
	upstream_set(transfer, CURLOPT_LOW_SPEED_TIME,
		     request->patient || request->timeout_ms ? TUNNEL_IDLE_SECONDS : STALL_SECONDS);
	upstream_set(transfer, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
	upstream_set(transfer, CURLOPT_HEADERFUNCTION, on_header);
	upstream_set(transfer, CURLOPT_HEADERDATA, fetch);
	upstream_set(transfer, CURLOPT_WRITEFUNCTION, on_data);
	upstream_set(transfer, CURLOPT_WRITEDATA, fetch);
	ask(fetch);
	return fetch;
}

void fetch_resume(struct fetch *fetch)
{
	if (!fetch->waiting)
		return;
	fetch->waiting = false;
	curl_easy_pause(fetch->transfer.easy, CURLPAUSE_CONT);
}

void fetch_free(struct fetch *fetch)
{
	if (!fetch)
		return;
	upstream_close(&fetch->transfer);
	curl_slist_free_all(fetch->lines);
	strv_clear(&fetch->fields);
	strv_clear(&fetch->reply.fields);
	url_clear(&fetch->reply.url);
	free(fetch);
}
