#include "lib/gateway/upstream.h"

#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "lib/base/mem.h"
#include "lib/gateway/ca_store.h"
#include "lib/sandbox/listeners.h"

#define IDLE_CONNECTIONS 128L
#define CONNECT_SECONDS 30L
#define RECEIVE_BYTES (64L << 10)

struct upstream {
	struct gateway *gateway;
	struct trust *trust;
	CURLM *multi;
	CURLSH *sessions;
	struct event *timer;
};

static void explain(struct transfer *transfer, CURLcode code)
{
	long proxy_status = 0;

	curl_easy_getinfo(transfer->easy, CURLINFO_HTTP_CONNECTCODE, &proxy_status);
	transfer->final = code == CURLE_PEER_FAILED_VERIFICATION;
	if (code == CURLE_OK) {
		transfer->error[0] = '\0';
	} else if (transfer->out_of_reach && code == CURLE_COULDNT_CONNECT) {
		transfer->final = true;
		snprintf(
			transfer->error, sizeof(transfer->error),
			"it leads to a %s address, where only a registry that you configured may be",
			transfer->reach == REACH_PUBLIC ? "private or local"
							: "loopback or link-local");
	} else if (transfer->met_stranger && code == CURLE_COULDNT_CONNECT) {
		transfer->final = true;
		snprintf(
			transfer->error, sizeof(transfer->error),
			"the server on that local port started after the command, and may be its own");
	} else if (proxy_status >= 400) {
		transfer->final = proxy_status < 500;
		snprintf(transfer->error, sizeof(transfer->error), "your proxy answered %ld",
			 proxy_status);
	} else if (code == CURLE_COULDNT_RESOLVE_PROXY) {
		/* libcurl would quote a proxy that it cannot parse, password and all. */
		snprintf(transfer->error, sizeof(transfer->error), "your proxy cannot be found");
	} else if (!transfer->error[0]) {
		snprintf(transfer->error, sizeof(transfer->error), "%s", curl_easy_strerror(code));
	}
}

static void on_event(int socket, short what, void *context)
{
	struct upstream *upstream = context;
	int left;

	curl_multi_socket_action(upstream->multi, what & EV_TIMEOUT ? CURL_SOCKET_TIMEOUT : socket,
				 (what & EV_READ ? CURL_CSELECT_IN : 0) |
					 (what & EV_WRITE ? CURL_CSELECT_OUT : 0),
				 &left);
	for (const CURLMsg *message; (message = curl_multi_info_read(upstream->multi, &left));) {
		char *owner = NULL;

		curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &owner);
		struct transfer *transfer = (void *)owner;

		explain(transfer, message->data.result);
		transfer->done(transfer->context);
	}
}

static int watch_socket(CURL *easy, curl_socket_t socket, int what, void *context, void *old)
{
	struct upstream *upstream = context;
	struct event *event = NULL;

	(void)easy;
	if (old)
		event_free(old);
	if (what & CURL_POLL_INOUT) {
		event = event_new(upstream->gateway->base, socket,
				  EV_PERSIST | (what & CURL_POLL_IN ? EV_READ : 0) |
					  (what & CURL_POLL_OUT ? EV_WRITE : 0),
				  on_event, upstream);
		event_add(event, NULL);
	}
	curl_multi_assign(upstream->multi, socket, event);
	return 0;
}

static int set_timer(CURLM *multi, long ms, void *context)
{
	struct upstream *upstream = context;

	(void)multi;
	if (ms < 0)
		return evtimer_del(upstream->timer);
	return evtimer_add(upstream->timer, (&(struct timeval){ ms / 1000, ms % 1000 * 1000 }));
}

void upstream_require(struct upstream *upstream, const char *option, int result)
{
	if (result == 0)
		return;
	gateway_notice(upstream->gateway, NOTICE_ALWAYS, "gateway_failed", NULL, NULL,
		       "the gateway needs libcurl's OpenSSL build, and %s refuses %s",
		       curl_version(), option);
	gateway_exit(upstream->gateway);
}

#define set_multi(upstream, option, value)                                                         \
	upstream_require(upstream, #option, curl_multi_setopt((upstream)->multi, option, value))

struct upstream *upstream_new(struct gateway *gateway)
{
	struct upstream *upstream = xcalloc(1, sizeof(*upstream));

	if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK)
		_exit(STATUS_FAILED);
	upstream->gateway = gateway;
	upstream->trust = ca_store_new(gateway);
	upstream->timer = evtimer_new(gateway->base, on_event, upstream);
	upstream->sessions = curl_share_init();
	upstream->multi = curl_multi_init();
	upstream_require(
		upstream, "CURLSHOPT_SHARE",
		curl_share_setopt(upstream->sessions, CURLSHOPT_SHARE, CURL_LOCK_DATA_SSL_SESSION));
	set_multi(upstream, CURLMOPT_SOCKETFUNCTION, watch_socket);
	set_multi(upstream, CURLMOPT_SOCKETDATA, upstream);
	set_multi(upstream, CURLMOPT_TIMERFUNCTION, set_timer);
	set_multi(upstream, CURLMOPT_TIMERDATA, upstream);
	set_multi(upstream, CURLMOPT_MAXCONNECTS, IDLE_CONNECTIONS);
	return upstream;
}

/* Where the loopback is shared, contained code could listen in a registry's or a proxy's place. */
static bool may_dial(struct transfer *transfer, const struct curl_sockaddr *given)
{
	const struct strv *known = &transfer->upstream->gateway->spec.local_servers;
	struct socket_address address = { .len = MIN(given->addrlen, sizeof(address.storage)) };
	autoclear(listeners) all = { 0 };
	bool found = false;

	memcpy(&address.storage, (const char *)given + offsetof(struct curl_sockaddr, addr),
	       address.len);
	if (!known->len || (transfer->relays && !transfer->proxied) ||
	    !address_is_loopback(&address))
		return true;
	listeners_list(-1, &all);
	array_each(listener, all.items, all.len) {
		if (!listener_answers(listener, &address))
			continue;
		autofree char *inode = xasprintf("%ju", (uintmax_t)listener->inode);

		found = strv_has(known, inode);
		if (!found) {
			transfer->met_stranger = true;
			break;
		}
	}
	return found;
}

static curl_socket_t open_socket(void *context, curlsocktype purpose, struct curl_sockaddr *address)
{
	struct transfer *transfer = context;

	(void)purpose;
	if (!may_dial(transfer, address))
		return CURL_SOCKET_BAD;
	if (transfer->proxied || address_reach(&address->addr) <= transfer->reach)
		return socket(address->family, address->socktype | SOCK_CLOEXEC, address->protocol);
	transfer->out_of_reach = true;
	return CURL_SOCKET_BAD;
}

static CURLcode prepare_tls(CURL *easy, void *context, void *trust)
{
	(void)easy;
	ca_store_apply(trust, context);
	return CURLE_OK;
}

void upstream_open(struct upstream *upstream, struct transfer *transfer)
{
	transfer->easy = curl_easy_init();
	transfer->upstream = upstream;
	upstream_set(transfer, CURLOPT_PRIVATE, transfer);
	upstream_set(transfer, CURLOPT_ERRORBUFFER, transfer->error);
	upstream_set(transfer, CURLOPT_SHARE, upstream->sessions);
	upstream_set(transfer, CURLOPT_NOSIGNAL, 1L);
	upstream_set(transfer, CURLOPT_BUFFERSIZE, RECEIVE_BYTES);
	upstream_set(transfer, CURLOPT_TCP_KEEPALIVE, 1L);
	upstream_set(transfer, CURLOPT_CONNECTTIMEOUT, CONNECT_SECONDS);
	upstream_set(transfer, CURLOPT_OPENSOCKETFUNCTION, open_socket);
	upstream_set(transfer, CURLOPT_OPENSOCKETDATA, transfer);
	/* A paused HTTP/2 stream keeps receiving, into memory, so back-pressure would be lost. */
	upstream_set(transfer, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);

	/* The CAs come from the callback alone. */
	upstream_set(transfer, CURLOPT_CAINFO, NULL);
	upstream_set(transfer, CURLOPT_CAPATH, NULL);
	upstream_set(transfer, CURLOPT_PROXY_CAINFO, NULL);
	upstream_set(transfer, CURLOPT_PROXY_CAPATH, NULL);
	upstream_set(transfer, CURLOPT_SSL_CTX_FUNCTION, prepare_tls);
	upstream_set(transfer, CURLOPT_SSL_CTX_DATA, upstream->trust);
	upstream_set(transfer, CURLOPT_SSL_VERIFYPEER, 1L);
	upstream_set(transfer, CURLOPT_SSL_VERIFYHOST, 2L);
}

const char *upstream_proxy(const struct gateway *gateway, const struct host *host, bool tls)
{
	const char *proxy = tls ? gateway->spec.https_proxy : gateway->spec.http_proxy;

	return proxy && *proxy && !address_skips_proxy(gateway->spec.no_proxy, host) ? proxy : NULL;
}

void upstream_start(struct transfer *transfer, const struct host *host, const char *proxy,
		    enum reach reach)
{
	transfer->reach = reach;
	/* A proxy resolves names by itself, so only a spelled address can be judged here. */
	transfer->out_of_reach = address_host_reach(host) > reach;
	transfer->proxied = proxy && !transfer->out_of_reach;
	curl_multi_remove_handle(transfer->upstream->multi, transfer->easy);
	upstream_set(transfer, CURLOPT_PROXY, transfer->proxied ? proxy : "");
	upstream_set(transfer, CURLOPT_FRESH_CONNECT, (long)transfer->out_of_reach);
	curl_multi_add_handle(transfer->upstream->multi, transfer->easy);
}

void upstream_close(struct transfer *transfer)
{
	if (!transfer->easy)
		return;
	curl_multi_remove_handle(transfer->upstream->multi, transfer->easy);
	curl_easy_cleanup(take_ptr(&transfer->easy));
}
