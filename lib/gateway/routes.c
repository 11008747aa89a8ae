#include "lib/gateway/routes.h"

#include "lib/base/mem.h"
#include "lib/base/str.h"
#include "lib/checks/package.h"
#include "lib/gateway/inspect.h"
#include "lib/gateway/sources.h"

struct known {
	struct registry registry; /* First, so that one leads to the other. */
	struct url url;
};

struct file_host {
	struct host host;
	const struct known *owner;
	enum reach reach;
};

/* Others keep pointers to registries and logins, so each is allocated by itself. */
struct routes {
	struct known **registries;
	size_t registry_count;
	struct login **logins;
	size_t login_count;
	struct file_host *file_hosts;
	size_t file_host_count;
};

static void add_login(struct routes *routes, const char *url, const char *authorization)
{
	autofree char *line = xasprintf("authorization: %s", authorization);
	autoclear(strv) fields = { 0 };
	struct login login;

	if (!http_field_add(&fields, line, strlen(line)) || url_parse(&login.url, url, NULL) < 0)
		return;
	login.field = xstrdup(fields.items[0]);
	*array_push(routes->logins, routes->login_count) =
		memcpy(xcalloc(1, sizeof(login)), &login, sizeof(login));
}

static bool add_registry(struct routes *routes, const struct registry *registry)
{
	struct known known = { .registry = *registry };

	if (url_parse(&known.url, registry->url, NULL) < 0)
		return false;
	known.registry.url = xstrdup(registry->url);
	*array_push(routes->registries, routes->registry_count) =
		memcpy(xcalloc(1, sizeof(known)), &known, sizeof(known));
	return true;
}

void routes_add_default(struct gateway *gateway, const char *url)
{
	const struct gateway_spec *spec = &gateway->spec;

	if (!add_registry(gateway->routes,
			  &(struct registry){ .ecosystem = spec->ecosystem, .url = (char *)url }))
		return;
	array_each(credential, spec->credentials, spec->credential_count)
		if (!credential->url)
			add_login(gateway->routes, url, credential->authorization);
}

struct routes *routes_new(struct gateway *gateway)
{
	const struct gateway_spec *spec = &gateway->spec;

	gateway->routes = xcalloc(1, sizeof(*gateway->routes));
	array_each(registry, spec->registries, spec->registry_count)
		if (!registry->unapproved)
			add_registry(gateway->routes, registry);
	array_each(credential, spec->credentials, spec->credential_count)
		if (credential->url)
			add_login(gateway->routes, credential->url, credential->authorization);
	strv_each(url, &spec->defaults)
		routes_add_default(gateway, url);
	return gateway->routes;
}

static const struct known *registry_at(const struct routes *routes, const struct host *host)
{
	array_each(known, routes->registries, routes->registry_count)
		if (host_eq(&(*known)->url.host, host))
			return *known;
	return NULL;
}

static const struct file_host *file_host_at(const struct routes *routes, const struct host *host)
{
	array_each(file_host, routes->file_hosts, routes->file_host_count)
		if (host_eq(&file_host->host, host))
			return file_host;
	return NULL;
}

const struct registry *routes_registry(struct gateway *gateway, const struct url *url)
{
	const struct routes *routes = gateway->routes;
	const struct file_host *file_host = file_host_at(routes, &url->host);
	const struct known *best = registry_at(routes, &url->host);
	size_t shortest = SIZE_MAX;

	array_each(known, routes->registries, routes->registry_count) {
		const char *below = url_below(url, &(*known)->url);

		if (below && strlen(below) < shortest) {
			shortest = strlen(below);
			best = *known;
		}
	}
	if (!best && file_host)
		best = file_host->owner;
	return best ? &best->registry : NULL;
}

const char *routes_below(const struct registry *registry, const struct url *url)
{
	return url_below(url, &((const struct known *)registry)->url);
}

/* A download source keeps its limits, whoever names it. */
void inspection_file_host(struct gateway *gateway, const struct registry *registry,
			  const struct url *url)
{
	struct routes *routes = gateway->routes;
	autoclear(url) home = { 0 };

	if (routes_registry(gateway, url) || sources_has_host(&url->host) ||
	    routes->file_host_count == FILE_HOSTS_MAX || url_parse(&home, registry->url, NULL) < 0)
		return;
	struct file_host added = {
		.host = url->host,
		.owner = (const struct known *)routes_registry(gateway, &home),
		.reach = routes_onward_reach(gateway, &home, url),
	};

	*array_push(routes->file_hosts, routes->file_host_count) = added;
}

bool routes_allowed(const struct gateway *gateway, const struct host *host)
{
	enum network_mode mode = gateway->spec.network;

	return mode == NETWORK_OPEN || (mode == NETWORK_LOOPBACK && host_is_loopback(host)) ||
	       (mode == NETWORK_PROXY && host_listed(&gateway->spec.allow_hosts, host));
}

enum route routes_find(struct gateway *gateway, const struct host *host)
{
	enum network_mode mode = gateway->spec.network;

	if (gateway->spec.sentinels.len)
		return ROUTE_SENTINEL;
	if (mode == NETWORK_OFFLINE || (mode == NETWORK_LOOPBACK && !host_is_loopback(host)))
		return ROUTE_REFUSED;
	if (registry_at(gateway->routes, host) || file_host_at(gateway->routes, host))
		return ROUTE_REGISTRY;
	if (routes_allowed(gateway, host))
		return ROUTE_TUNNEL;
	return sources_has_host(host) ? ROUTE_SOURCE : ROUTE_REFUSED;
}

bool routes_unapproved(const struct gateway *gateway, const struct host *host)
{
	array_each(registry, gateway->spec.registries, gateway->spec.registry_count) {
		autoclear(url) url = { 0 };

		if (registry->unapproved && url_parse(&url, registry->url, NULL) == 0 &&
		    host_eq(&url.host, host))
			return true;
	}
	return false;
}

static bool is_on(const char *text, const struct host *host)
{
	autoclear(url) url = { 0 };

	return url_parse(&url, text, NULL) == 0 && host_eq(&url.host, host);
}

/* By host, since a forge keeps a scope's files outside the path of its registry. */
bool routes_private(const struct gateway *gateway, const struct registry *registry,
		    const char *name)
{
	const struct host *host = &((const struct known *)registry)->url.host;

	strv_each(url, &gateway->spec.defaults)
		if (is_on(url, host))
			return false;
	if (package_listed(&gateway->spec.checks.private_names, registry->ecosystem, name))
		return true;
	array_each(mapped, gateway->spec.registries, gateway->spec.registry_count)
		if (mapped->scope && !mapped->unapproved &&
		    str_starts(str_after(name, mapped->scope), "/") && is_on(mapped->url, host))
			return true;
	return false;
}

static void try_port(struct gateway *gateway, const char *name, unsigned port, struct strv *ports)
{
	autofree char *text = xasprintf("%u", port);
	struct host host;

	if (host_parse(&host, name, strlen(name), (uint16_t)port, NULL) == 0 &&
	    routes_find(gateway, &host) != ROUTE_REFUSED)
		strv_add_new(ports, text);
}

void routes_ports(struct gateway *gateway, const char *name, struct strv *ports)
{
	const struct routes *routes = gateway->routes;

	try_port(gateway, name, 443, ports);
	array_each(known, routes->registries, routes->registry_count)
		try_port(gateway, name, (*known)->url.host.port, ports);
	array_each(file_host, routes->file_hosts, routes->file_host_count)
		try_port(gateway, name, file_host->host.port, ports);
	strv_each(pattern, &gateway->spec.allow_hosts)
		try_port(gateway, name, (unsigned)strtoul(strrchr(pattern, ':') + 1, NULL, 10),
			 ports);
}

const struct login *routes_login(const struct gateway *gateway, const struct url *url)
{
	const struct login *best = NULL;
	size_t shortest = SIZE_MAX;

	array_each(login, gateway->routes->logins, gateway->routes->login_count) {
		const char *below = url_below(url, &(*login)->url);

		if (below && strlen(below) < shortest) {
			shortest = strlen(below);
			best = *login;
		}
	}
	return best;
}

enum reach routes_reach(struct gateway *gateway, const struct host *host)
{
	const struct file_host *file_host = file_host_at(gateway->routes, host);

	if (registry_at(gateway->routes, host) || gateway->spec.network == NETWORK_OPEN ||
	    (host_is_loopback(host) && routes_allowed(gateway, host)))
		return REACH_ANY;
	return file_host && !routes_allowed(gateway, host) ? file_host->reach : REACH_PRIVATE;
}

/* A verified certificate shows that a private address really is the host that was named. */
enum reach routes_onward_reach(struct gateway *gateway, const struct url *from,
			       const struct url *to)
{
	if (registry_at(gateway->routes, &to->host) ||
	    (host_is_loopback(&from->host) && host_is_loopback(&to->host)))
		return REACH_ANY;
	return to->tls || !from->tls ? REACH_PRIVATE : REACH_PUBLIC;
}
