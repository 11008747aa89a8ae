#include "lib/gateway/tunnel.h"

#include <event2/buffer.h>
#include <fcntl.h>
#include <strings.h>

#include "lib/base/mem.h"
#include "lib/base/str.h"
#include "lib/gateway/refusals.h"
#include "lib/gateway/routes.h"
#include "lib/gateway/sni.h"
#include "lib/gateway/upstream.h"

#define QUEUE_MAX (128 << 10)

struct tunnel_end {
	struct tunnel *tunnel;
	struct bufferevent *stream;
	struct tunnel_end *other;
	bool ended; /* It will send no more. */
	bool shut; /* It has been told that the other will send no more. */
};

struct tunnel {
	struct scope *scope;
	struct scope_member member;
	struct host host;
	struct transfer dial;
	struct tunnel_end inside, outside;
	struct event *idle;
	bool asked;
	bool greeted; /* The client's first bytes have passed. */
};

static void tunnel_free(void *context)
{
	struct tunnel *tunnel = context;

	scope_leave(&tunnel->member);
	tunnel->scope->gateway->clients--;
	upstream_close(&tunnel->dial);
	event_free(tunnel->idle);
	bufferevent_free(tunnel->inside.stream);
	if (tunnel->outside.stream)
		bufferevent_free(tunnel->outside.stream);
	free(tunnel);
}

static void on_idle(int fd, short what, void *tunnel)
{
	(void)fd;
	(void)what;
	tunnel_free(tunnel);
}

/* Many names share one address, so the name in the handshake is where the bytes really go. */
static enum hello greet(struct tunnel *tunnel)
{
	struct evbuffer *input = bufferevent_get_input(tunnel->inside.stream);
	enum hello hello = tunnel->greeted ? HELLO_FITS
					   : sni_judge(evbuffer_pullup(input, -1),
						       evbuffer_get_length(input), &tunnel->host);

	tunnel->greeted = hello == HELLO_FITS;
	if (hello == HELLO_OTHER_NAME)
		free(refusals_failure(tunnel->scope, &tunnel->host,
				      "the TLS handshake is for another name", true));
	return hello;
}

/* Move on what @from has sent, as far as there is room. */
static void pump(struct tunnel_end *from)
{
	struct tunnel *tunnel = from->tunnel;
	struct tunnel_end *to = from->other;
	struct evbuffer *queue = bufferevent_get_output(to->stream);
	enum hello hello = from == &tunnel->inside ? greet(tunnel) : HELLO_FITS;

	if (hello == HELLO_FITS)
		evbuffer_add_buffer(queue, bufferevent_get_input(from->stream));
	if (from->ended || evbuffer_get_length(queue) >= QUEUE_MAX)
		bufferevent_disable(from->stream, EV_READ);
	else
		bufferevent_enable(from->stream, EV_READ);
	if (from->ended && !to->shut && !evbuffer_get_length(queue)) {
		shutdown(bufferevent_getfd(to->stream), SHUT_WR);
		to->shut = true;
	}
	if (hello == HELLO_OTHER_NAME || (from->shut && to->shut))
		tunnel_free(tunnel);
	else
		evtimer_add(tunnel->idle, &(struct timeval){ .tv_sec = TUNNEL_IDLE_SECONDS });
}

static void on_readable(struct bufferevent *stream, void *side)
{
	(void)stream;
	pump(side);
}

static void on_drained(struct bufferevent *stream, void *context)
{
	struct tunnel_end *side = context;

	(void)stream;
	if (side->other->stream)
		pump(side->other);
	else
		tunnel_free(side->tunnel);
}

/* What a side sent before it broke is still delivered. */
static void on_event(struct bufferevent *stream, short what, void *context)
{
	struct tunnel_end *side = context;

	(void)stream;
	if (!side->other->stream || (what & BEV_EVENT_WRITING)) {
		tunnel_free(side->tunnel);
		return;
	}
	side->ended = true;
	pump(side);
}

static void attach(struct tunnel_end *side)
{
	bufferevent_setcb(side->stream, on_readable, on_drained, on_event, side);
	bufferevent_set_timeouts(side->stream, NULL, NULL);
	bufferevent_setwatermark(side->stream, EV_READ | EV_WRITE, 0, 0);
}

static void fail(struct tunnel *tunnel, const char *error, bool final)
{
	free(refusals_failure(tunnel->scope, &tunnel->host, error, final));
	if (!tunnel->asked) {
		tunnel_free(tunnel);
		return;
	}
	attach(&tunnel->inside);
	evbuffer_add_printf(bufferevent_get_output(tunnel->inside.stream),
			    "HTTP/1.1 %s\r\ncontent-length: 0\r\nconnection: close\r\n\r\n",
			    final ? "403 Blocked by nvx" : "502 nvx cannot reach this host");
}

static void on_dialled(void *context)
{
	struct tunnel *tunnel = context;
	curl_socket_t socket = CURL_SOCKET_BAD;

	curl_easy_getinfo(tunnel->dial.easy, CURLINFO_ACTIVESOCKET, &socket);
	int fd = tunnel->dial.error[0] ? -1 : fcntl(socket, F_DUPFD_CLOEXEC, 0);

	upstream_close(&tunnel->dial);
	if (fd < 0) {
		fail(tunnel, tunnel->dial.error[0] ? tunnel->dial.error : "it hung up at once",
		     tunnel->dial.final);
		return;
	}
	tunnel->outside.stream =
		bufferevent_socket_new(tunnel->scope->gateway->base, fd, BEV_OPT_CLOSE_ON_FREE);
	attach(&tunnel->inside);
	attach(&tunnel->outside);
	if (tunnel->asked)
		bufferevent_write(tunnel->inside.stream, TUNNEL_ESTABLISHED,
				  strlen(TUNNEL_ESTABLISHED));
	bufferevent_enable(tunnel->outside.stream, EV_READ);
	pump(&tunnel->inside);
}

void tunnel_start(struct scope *scope, struct bufferevent *inside, const struct host *host,
		  bool asked)
{
	struct gateway *gateway = scope->gateway;
	struct tunnel *tunnel = xcalloc(1, sizeof(*tunnel));
	autofree char *name = host_format(host, 0);
	autofree char *url = xasprintf("http://%s/", name);
	const char *proxy =
		host_is_loopback(host) ? NULL : upstream_proxy(gateway, host, host->port != 80);

	*tunnel = (struct tunnel){
		.scope = scope,
		.host = *host,
		.dial = { .done = on_dialled, .context = tunnel, .relays = true },
		.inside = { .tunnel = tunnel, .stream = inside, .other = &tunnel->outside },
		.outside = { .tunnel = tunnel, .other = &tunnel->inside },
		.idle = evtimer_new(gateway->base, on_idle, tunnel),
		.asked = asked,
		.greeted = gateway->spec.network == NETWORK_OPEN || host_is_loopback(host),
	};
	gateway->clients++;
	scope_join(scope, &tunnel->member, tunnel_free, tunnel);
	bufferevent_setcb(inside, NULL, NULL, NULL, NULL);
	bufferevent_disable(inside, EV_READ);
	if (proxy && strncasecmp(proxy, "https:", 6) == 0) {
		fail(tunnel, "nvx cannot tunnel through a proxy whose own URL is https", true);
		return;
	}
	upstream_open(gateway->upstream, &tunnel->dial);
	upstream_set(&tunnel->dial, CURLOPT_URL, url);
	upstream_set(&tunnel->dial, CURLOPT_CONNECT_ONLY, 1L);
	upstream_set(&tunnel->dial, CURLOPT_HTTPPROXYTUNNEL, 1L);
	upstream_start(&tunnel->dial, host, proxy, routes_reach(scope, host));
}
