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
	struct gateway *gateway;
	struct dns_question question;
	struct sockaddr_in from;
	struct in_addr address;
	bool taken;
	bool opening; /* It waits for the supervisor. */
};

struct resolver {
	int socket;
	struct strv known; /* A name's place here gives its address. */
	struct strv gateway_sockets; /* "name:port" */
	unsigned asked; /* Requests that the supervisor has yet to answer. */
	struct query queries[QUERIES_MAX];
};

static void answer(struct query *query, enum dns_status status, const struct in_addr *address)
{
	autoclear(buf) packet = { 0 };

	dns_answer(&query->question, status, address, &packet);
	sendto(query->gateway->names->socket, packet.data, packet.len, MSG_DONTWAIT,
	       (struct sockaddr *)&query->from, sizeof(query->from));
	query->taken = query->opening = false;
}

static void open_socket(struct query *query, const char *port)
{
	struct resolver *names = query->gateway->names;
	autofree char *host = xasprintf("%s:%s", query->question.host.name, port);

	if (!strv_add_new(&names->gateway_sockets, host))
		return;
	gateway_tell(query->gateway,
		     &(struct message){ MESSAGE_OPEN, .host = host,
					.number = ntohl(query->address.s_addr) - RESOLVER_BASE });
	names->asked++;
}

/* Programs look up the machine's own name without meaning to connect. */
static void refuse(struct query *query)
{
	char own[HOST_MAX + 1] = "";

	gethostname(own, sizeof(own) - 1);
	if (!str_eq_nocase(own, query->question.host.name))
		free(refusals_host(query->gateway, &query->question.host));
	answer(query, DNS_NO_SUCH_NAME, NULL);
}

static void resolve(void *context)
{
	struct query *query = context;
	struct resolver *names = query->gateway->names;
	const char *name = query->question.host.name;
	autoclear(strv) ports = { 0 };

	routes_ports(query->gateway, name, &ports);
	if (!ports.len) {
		refuse(query);
		return;
	}
	if (names->known.len < NAMES_MAX)
		strv_add_new(&names->known, name);
	int place = str_index(name, strv_words(&names->known));

	if (place < 0) {
		refusals_request(query->gateway, "at most 256 names are answered in one run");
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

void resolver_opened(struct gateway *gateway)
{
	struct resolver *names = gateway->names;

	if (!names || !names->asked || --names->asked)
		return;
	array_each(query, names->queries, QUERIES_MAX)
		if (query->opening)
			answer(query, DNS_FOUND, &query->address);
}

static void on_packet(int fd, short what, void *context)
{
	struct gateway *gateway = context;
	struct query asked = { .gateway = gateway, .taken = true };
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
	array_each(query, gateway->names->queries, QUERIES_MAX) {
		if (!query->taken) {
			*query = asked;
			discover_start(gateway, &query->question.host, resolve, query);
			return;
		}
	}
	answer(&asked, DNS_FAILED, NULL);
}

void resolver_serve(struct gateway *gateway, int fd)
{
	gateway->names = xcalloc(1, sizeof(*gateway->names));
	gateway->names->socket = fd;
	event_add(event_new(gateway->base, fd, EV_READ | EV_PERSIST, on_packet, gateway), NULL);
}
