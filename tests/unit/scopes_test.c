/* What is one script's at the gateway is no other's, and ends with it. Nothing here is dialled. */
#include "lib/gateway/scopes.h"

#include <poll.h>
#include <sys/socket.h>

#include "lib/base/mem.h"
#include "lib/base/str.h"
#include "lib/gateway/client.h"
#include "lib/gateway/inspect.h"
#include "lib/gateway/refusals.h"
#include "lib/gateway/resolver.h"
#include "lib/gateway/routes.h"
#include "tests/unit/unit.h"

static struct gateway gateway;
static int supervisor;

static struct host host_of(const char *text)
{
	struct host host;

	assert_int_equal(host_parse(&host, text, strlen(text), 443, NULL), 0);
	return host;
}

static enum route route_of(unsigned scope, const char *text)
{
	struct host host = host_of(text);

	return routes_find(scope_get(&gateway, scope), &host);
}

static void turn_until_idle(void)
{
	for (int i = 0; i < 20; i++)
		event_base_loop(gateway.base, EVLOOP_ONCE | EVLOOP_NONBLOCK);
}

/* How many notices about @scope the supervisor is sent from now on. Drops other messages. */
static int count_notices(unsigned scope)
{
	int count = 0;

	while (poll(&(struct pollfd){ supervisor, POLLIN, 0 }, 1, 0) > 0) {
		autoclear(message) message = { 0 };

		assert_true(message_receive(&message, TO_SUPERVISOR, supervisor, NULL));
		count += message.type == MESSAGE_NOTICE && message.scope == scope;
		turn_until_idle();
	}
	return count;
}

/* A connection to the proxy that has sent @text. */
static int connect_with(struct scope *scope, const char *text)
{
	int ends[2];

	assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
	assert_int_equal(write(ends[0], text, strlen(text)), strlen(text));
	client_accept(scope, ends[1], NULL);
	return ends[0];
}

static bool is_hung_up(int fd)
{
	struct pollfd socket = { .fd = fd };

	return poll(&socket, 1, 0) > 0 && (socket.revents & POLLHUP);
}

static void a_scopes_host_is_refused_to_others_even_as_a_registry(void **state)
{
	autoclear(url) file = { 0 };
	autoclear(url) home = { 0 };

	(void)state;
	strv_add(&scope_get(&gateway, 1)->hosts, "own.test:443");
	assert_int_equal(route_of(1, "own.test"), ROUTE_TUNNEL);
	assert_int_equal(route_of(1, "all.test"), ROUTE_TUNNEL);
	assert_int_equal(route_of(1, "registry.test"), ROUTE_REGISTRY);
	assert_int_equal(route_of(2, "own.test"), ROUTE_REFUSED);
	assert_int_equal(route_of(SCOPE_MANAGER, "own.test"), ROUTE_REFUSED);

	routes_adopt(&gateway, ECOSYSTEM_NPM, "https://own.test/", false);
	assert_int_equal(url_parse(&home, "https://own.test/", NULL), 0);
	assert_int_equal(url_parse(&file, "https://files.test/a.tgz", NULL), 0);
	inspection_file_host(&gateway, routes_registry(&gateway, &home), &file);
	for (const char *const *host = WORDS("own.test", "files.test"); *host; host++) {
		assert_int_equal(route_of(1, *host), ROUTE_REGISTRY);
		assert_int_equal(route_of(2, *host), ROUTE_REFUSED);
		assert_int_equal(route_of(SCOPE_MANAGER, *host), ROUTE_REFUSED);
	}
}

static void each_scope_has_its_own_count_of_refusals(void **state)
{
	(void)state;
	for (unsigned scope = 3; scope <= 4; scope++) {
		for (unsigned i = 0; i < 2 * REFUSALS_MAX; i++) {
			autofree char *name = xasprintf("n%u.test", i);
			struct host host = host_of(name);

			free(refusals_host(scope_get(&gateway, scope), &host));
		}
		assert_int_equal(count_notices(scope), REFUSALS_MAX + 1);
	}
}

/* The supervisor here never answers, so the host is still being looked into at the end. */
static void a_closed_scope_keeps_no_socket_and_its_last_request_is_told(void **state)
{
	struct scope *closed = scope_get(&gateway, 5);
	autoclose int other = connect_with(scope_get(&gateway, 6), "");
	autoclose int silent = connect_with(closed, "");
	autoclose int hasty = connect_with(closed, "CONNECT late.test:443 HTTP/1.1\r\n\r\n");
	int names[2];

	(void)state;
	assert_int_equal(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, names), 0);
	resolver_serve(closed, names[1]);
	scope_close(closed);
	turn_until_idle();
	assert_int_equal(count_notices(5), 1);
	assert_true(is_hung_up(silent) && is_hung_up(hasty) && is_hung_up(names[0]));
	assert_false(is_hung_up(other));
	assert_int_equal(gateway.clients, 1);
	close(names[0]);
}

static int set_up(void **state)
{
	int ends[2];

	(void)state;
	if (socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) < 0)
		return -1;
	supervisor = ends[0];
	gateway.base = event_base_new();
	gateway.spec = (struct gateway_spec){ NETWORK_PROXY, ECOSYSTEM_NPM, .can_learn = true };
	strv_add(&gateway.spec.allow_hosts, "all.test:443");
	gateway_spec_registry(&gateway.spec, ECOSYSTEM_NPM, "https://registry.test/", NULL, false);
	gateway.routes = routes_new(&gateway);
	gateway_attach(&gateway, ends[1], NULL);
	return 0;
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_scopes_host_is_refused_to_others_even_as_a_registry),
		cmocka_unit_test(each_scope_has_its_own_count_of_refusals),
		cmocka_unit_test(a_closed_scope_keeps_no_socket_and_its_last_request_is_told),
	};

	return cmocka_run_group_tests(tests, set_up, NULL);
}
