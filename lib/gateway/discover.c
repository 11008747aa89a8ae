#include "lib/gateway/discover.h"

#include "lib/base/mem.h"
#include "lib/gateway/inspect.h"
#include "lib/gateway/routes.h"
#include "lib/gateway_api/download_sources.h"

struct discovery {
	struct gateway *gateway;
	const struct scope *scope;
	struct host host;
	void (*done)(void *context);
	void *context;
	struct event *answered;
	bool searched; /* The registries' metadata. */
};

struct discoveries {
	struct discovery **waiting; /* For the supervisor, which was asked about the first. */
	size_t count;
	enum learn_depth asked;
	enum learn_depth exhausted; /* Every tool has been asked this far. */
};

bool discover_needed(const struct scope *scope, const struct host *host)
{
	const struct gateway *gateway = scope->gateway;
	enum route route = routes_find(scope, host);

	if (gateway->spec.sentinels.len || download_sources_has_host(host))
		return false;
	if (route == ROUTE_REGISTRY)
		return gateway->spec.can_learn_login && routes_lacks_login(gateway, host);
	return route == ROUTE_TUNNEL || gateway->spec.network >= NETWORK_PROXY;
}

static void on_answered(int fd, short what, void *context)
{
	autofree struct discovery *discovery = context;

	(void)fd;
	(void)what;
	event_free(discovery->answered);
	if (discovery->done)
		discovery->done(discovery->context);
}

/* False if there is nothing more to learn at @depth. */
static bool ask_supervisor(struct discovery *discovery, enum learn_depth depth)
{
	struct gateway *gateway = discovery->gateway;
	struct discoveries *discoveries = gateway->discoveries;
	autofree char *host = host_format(&discovery->host, 0);

	if (gateway->spec.network < NETWORK_PROXY ||
	    (depth != LEARN_LOGIN && depth <= discoveries->exhausted))
		return false;
	*array_push(discoveries->waiting, discoveries->count) = discovery;
	if (discoveries->count > 1)
		return true;

	discoveries->asked = depth;
	gateway_tell(gateway, &(struct message){ MESSAGE_LEARN, .host = host, .depth = depth });
	return true;
}

static void advance(void *context);

/* Take the next step that could show the host to serve packages. False if none is left. */
static bool ask_next(struct discovery *discovery)
{
	struct gateway *gateway = discovery->gateway;
	const struct host *host = &discovery->host;

	if (routes_find(discovery->scope, host) == ROUTE_REGISTRY)
		return ask_supervisor(discovery, LEARN_LOGIN);
	if (gateway->spec.can_learn && ask_supervisor(discovery, LEARN_DEFAULT))
		return true;
	if (!discovery->searched) {
		discovery->searched = true;
		inspect_unknown_host(gateway->inspector, host, advance, discovery);
		return true;
	}
	bool likely = routes_allowed(discovery->scope, host) ||
		      inspect_locks_host(gateway->inspector, host);

	return ask_supervisor(discovery, likely ? LEARN_ALL : LEARN_BUILT_IN);
}

static void advance(void *context)
{
	struct discovery *discovery = context;
	struct gateway *gateway = discovery->gateway;

	if (discover_needed(discovery->scope, &discovery->host) && ask_next(discovery))
		return;
	if (routes_find(discovery->scope, &discovery->host) == ROUTE_TUNNEL &&
	    !download_sources_has_host(&discovery->host)) {
		routes_adopt_named(gateway, &discovery->host);
		inspect_adopt_locked(gateway->inspector, &discovery->host);
	}
	event_active(discovery->answered, EV_TIMEOUT, 0);
}

struct discovery *discover_start(const struct scope *scope, const struct host *host,
				 void (*done)(void *context), void *context)
{
	struct gateway *gateway = scope->gateway;
	struct discovery *discovery = xcalloc(1, sizeof(*discovery));

	if (!gateway->discoveries)
		gateway->discoveries = xcalloc(1, sizeof(*gateway->discoveries));
	*discovery = (struct discovery){
		gateway, scope,	  *host,
		done,	 context, .answered = evtimer_new(gateway->base, on_answered, discovery)
	};
	advance(discovery);
	return discovery;
}

void discover_cancel(struct discovery *discovery)
{
	if (!discovery)
		return;
	discovery->done = NULL;
	discovery->scope = scope_get(discovery->gateway, SCOPE_MANAGER);
}

void discover_learned(struct gateway *gateway, const struct message *message)
{
	struct gateway_spec *spec = &gateway->spec;
	struct discoveries *discoveries = gateway->discoveries;
	autofree struct discovery **waiting = take_ptr(&discoveries->waiting);
	size_t count = discoveries->count;

	strv_clear(&spec->defaults);
	strv_clear(&spec->built_in);
	strv_clear(&spec->login_reuse);
	strv_add_all(&spec->defaults, strv_words(&message->defaults));
	strv_add_all(&spec->built_in, strv_words(&message->built_in));
	strv_add_all(&spec->login_reuse, strv_words(&message->login_reuse));
	routes_add_learned(gateway);

	if (discoveries->asked == LEARN_LOGIN)
		spec->can_learn_login = false;
	else if (routes_find(waiting[0]->scope, &waiting[0]->host) != ROUTE_REGISTRY)
		discoveries->exhausted = discoveries->asked;
	discoveries->count = 0;
	array_each(discovery, waiting, count)
		advance(*discovery);
}
