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
	bool searched; /* The registries' metadata. */
};

struct inquiries {
	struct inquiry **waiting; /* For the supervisor, which was asked about the first. */
	size_t count;
	enum learn_depth asked;
	enum learn_depth exhausted; /* Every tool has been asked this far. */
};

bool inquiry_needed(struct gateway *gateway, const struct host *host)
{
	enum route route = routes_find(gateway, host);

	if (gateway->spec.sentinels.len || sources_has_host(host))
		return false;
	if (route == ROUTE_REGISTRY)
		return gateway->spec.can_learn_login && routes_lacks_login(gateway, host);
	return route == ROUTE_TUNNEL || gateway->spec.network >= NETWORK_PROXY;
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

/* False if there is nothing more to learn at @depth. */
static bool ask_supervisor(struct inquiry *inquiry, enum learn_depth depth)
{
	struct gateway *gateway = inquiry->gateway;
	struct inquiries *inquiries = gateway->inquiries;
	autofree char *host = host_format(&inquiry->host, 0);

	if (gateway->spec.network < NETWORK_PROXY ||
	    (depth != LEARN_LOGIN && depth <= inquiries->exhausted))
		return false;
	*array_push(inquiries->waiting, inquiries->count) = inquiry;
	if (inquiries->count > 1)
		return true;
	cJSON *message = cJSON_CreateObject();

	inquiries->asked = depth;
	cJSON_AddStringToObject(message, "host", host);
	cJSON_AddNumberToObject(message, "depth", depth);
	gateway_tell(gateway, "learn", message);
	return true;
}

static void advance(void *context);

/* Take the next step that could show the host to serve packages. False if none is left. */
static bool ask_next(struct inquiry *inquiry)
{
	struct gateway *gateway = inquiry->gateway;
	const struct host *host = &inquiry->host;

	if (routes_find(gateway, host) == ROUTE_REGISTRY)
		return ask_supervisor(inquiry, LEARN_LOGIN);
	if (gateway->spec.can_learn && ask_supervisor(inquiry, LEARN_DEFAULT))
		return true;
	if (!inquiry->searched) {
		inquiry->searched = true;
		inspect_unknown_host(gateway->inspector, host, advance, inquiry);
		return true;
	}
	bool likely = routes_allowed(gateway, host) || inspect_locks_host(gateway->inspector, host);

	return ask_supervisor(inquiry, likely ? LEARN_ALL : LEARN_BUILT_IN);
}

static void advance(void *context)
{
	struct inquiry *inquiry = context;
	struct gateway *gateway = inquiry->gateway;

	if (inquiry_needed(gateway, &inquiry->host) && ask_next(inquiry))
		return;
	if (routes_find(gateway, &inquiry->host) == ROUTE_TUNNEL &&
	    !sources_has_host(&inquiry->host)) {
		routes_adopt_named(gateway, &inquiry->host);
		inspect_adopt_locked(gateway->inspector, &inquiry->host);
	}
	event_active(inquiry->answered, EV_TIMEOUT, 0);
}

struct inquiry *inquiry_start(struct gateway *gateway, const struct host *host,
			      void (*done)(void *context), void *context)
{
	struct inquiry *inquiry = xcalloc(1, sizeof(*inquiry));

	if (!gateway->inquiries)
		gateway->inquiries = xcalloc(1, sizeof(*gateway->inquiries));
	*inquiry = (struct inquiry){ gateway, *host, done, context,
				     .answered = evtimer_new(gateway->base, on_answered, inquiry) };
	advance(inquiry);
	return inquiry;
}

void inquiry_cancel(struct inquiry *inquiry)
{
	if (inquiry)
		inquiry->done = NULL;
}

void inquiry_learned(struct gateway *gateway, const cJSON *message)
{
	struct gateway_spec *spec = &gateway->spec;
	struct inquiries *inquiries = gateway->inquiries;
	autofree struct inquiry **waiting = take_ptr(&inquiries->waiting);
	size_t count = inquiries->count;

	strv_clear(&spec->defaults);
	strv_clear(&spec->built_in);
	strv_clear(&spec->login_loan);
	json_strings(message, "defaults", &spec->defaults);
	json_strings(message, "built_in", &spec->built_in);
	json_strings(message, "login_loan", &spec->login_loan);
	routes_add_learned(gateway);

	if (inquiries->asked == LEARN_LOGIN)
		spec->can_learn_login = false;
	else if (routes_find(gateway, &waiting[0]->host) != ROUTE_REGISTRY)
		inquiries->exhausted = inquiries->asked;
	inquiries->count = 0;
	array_each(inquiry, waiting, count)
		advance(*inquiry);
}
