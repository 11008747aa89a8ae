#include "lib/gateway/resolver.h"

#include <arpa/inet.h>

#include "lib/base/mem.h"
#include "lib/base/str.h"
#include "lib/gateway/discover.h"
#include "lib/gateway/dns.h"
#include "lib/gateway/refusals.h"
#include "lib/gateway/routes.h"
#include "lib/gateway_api/messages.h"

#define QUERIES_MAX 256

struct query {
	struct scope *scope;
	struct discovery *discovery;
	struct dns_question question;
	struct sockaddr_in from;
	struct in_addr address;
	bool taken;
	bool opening; /* It waits for the supervisor. */
};

struct resolver {
	struct scope_member member;
	int socket;
	struct event *readable;
	struct strv known; /* A name's place here gives its address. */
	struct strv gateway_sockets; /* "name:port" */
	unsigned asked; /* Requests that the supervisor has yet to answer. */
	struct query queries[QUERIES_MAX];
};

static void answer(struct query *query, enum dns_status status, const struct in_addr *address)
{
	autoclear(buf) packet = { 0 };

	dns_answer(&query->question, status, address, &packet);
	sendto(query->scope->names->socket, packet.data, packet.len, MSG_DONTWAIT,
	       (struct sockaddr *)&query->from, sizeof(query->from));
	query->taken = query->opening = false;
}

static void open_socket(struct query *query, const char *port)
{
	struct resolver *names = query->scope->names;
	autofree char *host = xasprintf("%s:%s", query->question.host.name, port);

	if (!strv_add_new(&names->gateway_sockets, host))
		return;
	gateway_tell(query->scope->gateway,
		     &(struct message){ MESSAGE_OPEN, .scope = query->scope->number, .host = host,
					.number = ntohl(query->address.s_addr) - RESOLVER_BASE });
	names->asked++;
}

/* Programs look up the machine's own name without meaning to connect. */
static bool is_own_name(const struct query *query)
{
	char own[HOST_MAX + 1] = "";

	gethostname(own, sizeof(own) - 1);
	return str_eq_nocase(own, query->question.host.name);
}

static void refuse(struct query *query)
{
	if (!is_own_name(query))
		free(refusals_host(query->scope, &query->question.host));
	answer(query, DNS_NO_SUCH_NAME, NULL);
}

static void resolve(void *context)
{
	struct query *query = context;
	struct resolver *names = query->scope->names;
	const char *name = query->question.host.name;
	autoclear(strv) ports = { 0 };

	query->discovery = NULL;
	routes_ports(query->scope, name, &ports);
	if (!ports.len) {
		refuse(query);
		return;
	}
	if (names->known.len < NAMES_MAX)
		strv_add_new(&names->known, name);
	int place = str_index(name, strv_words(&names->known));

	if (place < 0) {
		refusals_request(query->scope, "at most 256 names are answered in one run");
		answer(query, DNS_FAILED, NULL);
		return;
	}
	query->address.s_addr = htonl(RESOLVER_BASE + 1 + (uint32_t)place);
	/* The usual ports get a socket in any case, so that a refusal there is named. */
	strv_add_all(&ports, WORDS("443", "80"));
	strv_each(port, &ports)
		open_socket(query, port);
	query->opening = true;
	if (!names->asked)
		answer(query, DNS_FOUND, &query->address);
}

void resolver_opened(struct scope *scope)
{
	struct resolver *names = scope->names;

	if (!names || !names->asked || --names->asked)
		return;
	array_each(query, names->queries, QUERIES_MAX)
		if (query->opening)
			answer(query, DNS_FOUND, &query->address);
}

static void on_packet(int fd, short what, void *context)
{
	struct scope *scope = context;
	struct query asked = { .scope = scope, .taken = true };
	unsigned char packet[DNS_PACKET_MAX];
	socklen_t size = sizeof(asked.from);
	ssize_t len = recvfrom(fd, packet, sizeof(packet), MSG_DONTWAIT,
			       (struct sockaddr *)&asked.from, &size);

	(void)what;
	if (len < 0 || !dns_parse(&asked.question, packet, (size_t)len))
		return;
	if (!*asked.question.host.name) {
		answer(&asked, DNS_NO_SUCH_NAME, NULL);
		return;
	}
	array_each(query, scope->names->queries, QUERIES_MAX) {
		if (!query->taken) {
			*query = asked;
			query->discovery =
				discover_start(scope, &query->question.host, resolve, query);
			return;
		}
	}
	answer(&asked, DNS_FAILED, NULL);
}

static void resolver_free(void *context)
{
	struct resolver *names = context;

	array_each(query, names->queries, QUERIES_MAX) {
		if (query->discovery && !is_own_name(query))
			refusals_unanswered(query->scope, &query->question.host);
		discover_cancel(query->discovery);
	}
	scope_leave(&names->member);
	event_free(names->readable);
	close(names->socket);
	strv_clear(&names->known);
	strv_clear(&names->gateway_sockets);
	free(names);
}

void resolver_serve(struct scope *scope, int fd)
{
	struct resolver *names = scope->names = xcalloc(1, sizeof(*names));

	names->socket = fd;
	names->readable =
		event_new(scope->gateway->base, fd, EV_READ | EV_PERSIST, on_packet, scope);
	event_add(names->readable, NULL);
	scope_join(scope, &names->member, resolver_free, names);
}
