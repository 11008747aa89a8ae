#include "lib/gateway/client.h"

#include <event2/bufferevent_ssl.h>
#include <netinet/tcp.h>

#include "lib/base/mem.h"
#include "lib/base/str.h"
#include "lib/gateway/certificates.h"
#include "lib/gateway/discover.h"
#include "lib/gateway/exchange.h"
#include "lib/gateway/refusals.h"
#include "lib/gateway/reply.h"
#include "lib/gateway/routes.h"
#include "lib/gateway/sni.h"
#include "lib/gateway/tunnel.h"

static const struct timeval idle = { .tv_sec = CLIENT_IDLE_SECONDS };

static void end_request(struct client *client)
{
	discover_cancel(take_ptr(&client->discovery));
	exchange_free(take_ptr(&client->exchange));
	http_request_clear(&client->request);
	gateway_release(client->gateway, &client->held);
	url_clear(&client->url);
	client->continued = false;
}

static void client_free(void *context)
{
	struct client *client = context;

	if (client->discovery && client->scope->number != SCOPE_MANAGER)
		refusals_unanswered(client->scope, &client->host);
	end_request(client);
	scope_leave(&client->member);
	client->gateway->clients--;
	event_free(client->step);
	if (client->greeting)
		event_free(client->greeting);
	if (client->stream)
		bufferevent_free(client->stream);
	free(client);
}

static void refuse_request(struct client *client, int status, const char *why)
{
	refusals_request(client->scope, why);
	client->request.closes = true;
	reply_refuse(client, status, why);
}

static void attach(struct client *client, struct bufferevent *stream);

static void on_greeting(int fd, short what, void *context)
{
	struct client *client = context;
	unsigned char first;

	if (!(what & EV_READ) || recv(fd, &first, 1, MSG_PEEK) != 1) {
		client_free(client);
		return;
	}
	struct bufferevent *stream = client->stream;

	client->tls = first == HELLO_HANDSHAKE;
	if (client->tls) {
		SSL *tls = authority_impersonate(client->gateway->authority, &client->host);

		if (!tls) {
			refusals_request(client->scope, "the gateway's CA cannot be used");
			client_free(client);
			return;
		}
		bufferevent_setfd(stream, -1);
		bufferevent_free(stream);
		stream = bufferevent_openssl_socket_new(client->gateway->base, fd, tls,
							BUFFEREVENT_SSL_ACCEPTING,
							BEV_OPT_CLOSE_ON_FREE);
	}
	attach(client, stream);
}

/* From here on the gateway plays the host. */
static void play_host(struct client *client, bool asked)
{
	int fd = bufferevent_getfd(client->stream);

	end_request(client);
	bufferevent_disable(client->stream, EV_READ);
	if (evbuffer_get_length(bufferevent_get_input(client->stream)) ||
	    (asked && send(fd, TUNNEL_ESTABLISHED, strlen(TUNNEL_ESTABLISHED), 0) < 0)) {
		refuse_request(client, 400, "a client must wait for the answer to its CONNECT");
		return;
	}
	client->bound = true;
	client->state = CLIENT_GREETING;
	client->greeting = event_new(client->gateway->base, fd, EV_READ, on_greeting, client);
	event_add(client->greeting, &idle);
}

/* Managers retry a refused CONNECT for minutes, and give up at once on a 403 from the host. */
static bool is_manager(const struct client *client)
{
	const char *agent = client->gateway->spec.agent;

	return client->scope->number == SCOPE_MANAGER && agent &&
	       str_starts(http_field(&client->request.fields, "user-agent"), agent);
}

static int refusal_status(const struct client *client)
{
	return is_manager(client) ? ecosystem_row(client->gateway->spec.ecosystem)->refusal_status
				  : 403;
}

static void route(void *context)
{
	struct client *client = context;
	enum route found = routes_find(client->scope, &client->host);
	bool asked = str_eq(client->request.method, "CONNECT");
	bool probing = client->gateway->spec.sentinels.len; /* Then every request is to be seen. */
	autofree char *reason = found == ROUTE_REFUSED && !probing
					? refusals_host(client->scope, &client->host)
					: NULL;

	client->discovery = NULL;
	if (asked)
		client->anonymous = client->gateway->spec.agent &&
				    !http_field(&client->request.fields, "user-agent");
	if (client->url.path && !reason) {
		client->state = CLIENT_ANSWERING;
		client->exchange = exchange_start(client, found);
	} else if (found == ROUTE_TUNNEL) {
		tunnel_start(client->scope, take_ptr(&client->stream), &client->host, asked);
		client_free(client);
	} else if (reason && client->url.path && client->anonymous && !is_manager(client)) {
		/* A script might take a 403 for the host's own answer. */
		client_free(client);
	} else if (reason &&
		   (client->url.path || (asked && !client->anonymous && !is_manager(client)))) {
		client->request.closes |= asked;
		reply_refuse(client, refusal_status(client), reason);
	} else {
		play_host(client, asked);
	}
}

static void find_route(struct client *client)
{
	client->state = CLIENT_ROUTING;
	if (discover_needed(client->scope, &client->host))
		client->discovery = discover_start(client->scope, &client->host, route, client);
	else
		route(client);
}

/* On a connection that is bound to a host, no header or URL can name another. */
static int find_target(struct client *client, struct error *err)
{
	const char *target = client->request.target;

	if (str_eq(client->request.method, "CONNECT") && !client->bound)
		return host_parse(&client->host, target, strlen(target), 0, err);

	autofree char *host = host_format(&client->host, 0);
	autofree char *whole =
		client->bound && *target == '/'
			? xasprintf("http%s://%s%s", client->tls ? "s" : "", host, target)
			: xstrdup(target);

	if (url_parse(&client->url, whole, err) < 0)
		return -1;
	if (str_eq(client->request.method, "CONNECT") ||
	    (client->bound && !host_eq(&client->url.host, &client->host)))
		return error_set(err, "a connection to %s cannot lead elsewhere", host);
	client->host = client->url.host;
	return 0;
}

static void read_request(struct client *client)
{
	struct http_request *request = &client->request;
	struct error err;
	int whole = http_request_read(request, bufferevent_get_input(client->stream), &err);

	if (whole < 0) {
		refuse_request(client, err.code, err.text);
	} else if (!gateway_hold(client->gateway, &client->held,
				 request->body.len - client->held)) {
		refuse_request(client, 503,
			       "over 1 GiB of metadata and requests is under way at once");
	} else if (!whole && client->hung_up) {
		client_free(client);
	} else if (!whole) {
		bufferevent_enable(client->stream, EV_READ);
		if (request->part > HTTP_FIELDS && !client->continued &&
		    http_field(&request->fields, "expect")) {
			evbuffer_add_printf(bufferevent_get_output(client->stream),
					    "HTTP/1.1 100 Continue\r\n\r\n");
			client->continued = true;
		}
	} else if (find_target(client, &err) < 0) {
		refuse_request(client, 400, err.text);
	} else {
		bufferevent_set_timeouts(client->stream, NULL, NULL);
		find_route(client);
	}
}

static void on_step(int fd, short what, void *context)
{
	struct client *client = context;
	size_t unsent = evbuffer_get_length(bufferevent_get_output(client->stream));

	(void)fd;
	(void)what;
	if (client->state == CLIENT_ANSWERING) {
		exchange_resume(client->exchange);
	} else if (client->state == CLIENT_CLOSING && !unsent) {
		client_free(client);
	} else if (client->state == CLIENT_CLOSING || client->state == CLIENT_ANSWERED) {
		end_request(client);
		bufferevent_set_timeouts(client->stream, unsent ? NULL : &idle, &idle);
		if (client->state == CLIENT_ANSWERED && !unsent) {
			client->state = CLIENT_READING;
			read_request(client);
		}
	} else if (client->state == CLIENT_READING) {
		read_request(client);
	}
}

static void on_progress(struct bufferevent *stream, void *context)
{
	struct client *client = context;

	/* What comes ahead of its turn waits in the kernel, not here. */
	if (evbuffer_get_length(bufferevent_get_input(stream)) > HTTP_HEAD_MAX)
		bufferevent_disable(stream, EV_READ);
	event_active(client->step, EV_TIMEOUT, 0);
}

static void on_event(struct bufferevent *stream, short what, void *context)
{
	struct client *client = context;

	if (what == BEV_EVENT_CONNECTED)
		return;
	/* A client may close its sending side, and still wait for the answer. */
	if (what == (BEV_EVENT_EOF | BEV_EVENT_READING) && !client->tls && !client->hung_up) {
		client->hung_up = true;
		on_progress(stream, client);
	} else {
		client_free(client);
	}
}

static void attach(struct client *client, struct bufferevent *stream)
{
	client->stream = stream;
	client->state = CLIENT_READING;
	bufferevent_setcb(stream, on_progress, on_progress, on_event, client);
	bufferevent_set_max_single_write(stream, 2 * CLIENT_QUEUE_MAX);
	bufferevent_set_timeouts(stream, &idle, &idle);
	bufferevent_enable(stream, EV_READ | EV_WRITE);
}

void client_accept(struct scope *scope, int fd, const struct host *host)
{
	static const char full[] = "HTTP/1.1 503 nvx: at most 1024 connections are open at once\r\n"
				   "content-length: 0\r\nconnection: close\r\n\r\n";
	struct gateway *gateway = scope->gateway;

	if (gateway->clients >= CLIENTS_MAX) {
		refusals_request(scope, "at most 1024 connections are open at once");
		send(fd, full, strlen(full), MSG_DONTWAIT);
		close(fd);
		return;
	}
	struct client *client = xcalloc(1, sizeof(*client));

	evutil_make_socket_nonblocking(fd);
	setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int));
	gateway->clients++;
	client->gateway = gateway;
	client->scope = scope;
	scope_join(scope, &client->member, client_free, client);
	client->step = evtimer_new(gateway->base, on_step, client);
	attach(client, bufferevent_socket_new(gateway->base, fd, BEV_OPT_CLOSE_ON_FREE));
	if (host) {
		client->host = *host;
		bufferevent_disable(client->stream, EV_READ);
		find_route(client);
	}
}
