#include "lib/gateway/inquiry.h"

#include "lib/base/mem.h"
#include "lib/gateway/inspect.h"
#include "lib/gateway/routes.h"
#include "lib/gateway/sources.h"

struct inquiry {
	struct gateway *gateway;
	struct host host;
	void (*done)(void *context);
	void *context;
	struct event *answered;
};

/* Those that wait for the supervisor. */
struct inquiries {
	struct inquiry **waiting;
	size_t count;
};

bool inquiry_needed(struct gateway *gateway, const struct host *host)
{
	enum route route = routes_find(gateway, host);

	return gateway->spec.network >= NETWORK_PROXY && !sources_has_host(host) &&
	       (route == ROUTE_REFUSED || route == ROUTE_TUNNEL);
}

static void on_answered(int fd, short what, void *context)
{
	autofree struct inquiry *inquiry = context;

	(void)fd;
	(void)what;
	event_free(inquiry->answered);
	if (inquiry->done)
		inquiry->done(inquiry->context);
}

static void answer(void *context)
{
	event_active(((struct inquiry *)context)->answered, EV_TIMEOUT, 0);
}

static void ask_inspector(struct inquiry *inquiry)
{
	if (inquiry_needed(inquiry->gateway, &inquiry->host))
		inspect_unknown_host(inquiry->gateway->inspector, &inquiry->host, answer, inquiry);
	else
		answer(inquiry);
}

struct inquiry *inquiry_start(struct gateway *gateway, const struct host *host,
			      void (*done)(void *context), void *context)
{
	struct inquiry *inquiry = xcalloc(1, sizeof(*inquiry));

	*inquiry = (struct inquiry){ gateway, *host, done, context,
				     evtimer_new(gateway->base, on_answered, inquiry) };
	if (!gateway->spec.can_learn || !inquiry_needed(gateway, host)) {
		ask_inspector(inquiry);
		return inquiry;
	}
	if (!gateway->inquiries) {
		gateway->inquiries = xcalloc(1, sizeof(*gateway->inquiries));
		gateway_tell(gateway, "learn", NULL);
	}
	*array_push(gateway->inquiries->waiting, gateway->inquiries->count) = inquiry;
	return inquiry;
}

void inquiry_cancel(struct inquiry *inquiry)
{
	if (inquiry)
		inquiry->done = NULL;
}

void inquiry_learned(struct gateway *gateway, const cJSON *message)
{
	autofree struct inquiries *inquiries = take_ptr(&gateway->inquiries);
	autoclear(strv) urls = { 0 };

	gateway->spec.can_learn = false;
	json_strings(message, "urls", &urls);
	strv_each(url, &urls)
		if (strv_add_new(&gateway->spec.defaults, url))
			routes_add_default(gateway, url);
	if (!inquiries)
		return;
	array_each(inquiry, inquiries->waiting, inquiries->count)
		ask_inspector(*inquiry);
	free(inquiries->waiting);
}
