#include "lib/supervisor/port_forward.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/epoll.h>

#include "lib/base/clock.h"
#include "lib/base/mem.h"

#define CHUNK_BYTES 65536
#define STEPS_AT_ONCE 32
#define FINISH_MS 2000

enum { INNER, OUTER };

/* What an end is doing as a source. */
enum flow { FLOWING, BLOCKED, DRY };

struct forwarded_pair {
	int fds[2];
	enum flow flows[2];
	struct forwarded_pair *next;
};

static void drop(struct port_forward *relay, struct forwarded_pair *pair)
{
	struct forwarded_pair **link = &relay->pairs;

	while (*link != pair)
		link = &(*link)->next;
	*link = pair->next;
	relay->count--;
	array_each(fd, pair->fds, 2) {
		epoll_ctl(relay->events, EPOLL_CTL_DEL, *fd, NULL);
		close(*fd);
	}
	free(pair);
}

/* One shot at a time, since a hang-up is reported even to who waits for nothing. */
static bool arm(const struct port_forward *relay, struct forwarded_pair *pair, int operation)
{
	for (int end = INNER; end <= OUTER; end++) {
		uint32_t wanted = (pair->flows[end] == FLOWING ? EPOLLIN : 0) |
				  (pair->flows[!end] == BLOCKED ? EPOLLOUT : 0);
		struct epoll_event event = { wanted | EPOLLONESHOT, { .ptr = pair } };

		if (wanted && epoll_ctl(relay->events, operation, pair->fds[end], &event) < 0)
			return false;
	}
	return true;
}

/* Bytes leave the source only once the other end has taken them. False if the source broke. */
static bool pump(struct forwarded_pair *pair, int source)
{
	int from = pair->fds[source], to = pair->fds[!source];
	char chunk[CHUNK_BYTES];

	if (pair->flows[source] == DRY)
		return true;
	ssize_t len = recv(from, chunk, sizeof(chunk), MSG_PEEK);

	if (len < 0)
		return errno == EAGAIN;
	ssize_t sent = len ? send(to, chunk, (size_t)len, MSG_NOSIGNAL) : 0;

	if (len == 0 || (sent < 0 && errno != EAGAIN)) {
		pair->flows[source] = DRY;
		shutdown(to, SHUT_WR);
		return true;
	}
	pair->flows[source] = sent < len ? BLOCKED : FLOWING;
	return sent < 0 || recv(from, chunk, (size_t)sent, MSG_TRUNC) == sent;
}

/* So that a broken connection does not pass for one that ended well. */
static void reset(const struct forwarded_pair *pair)
{
	struct linger at_once = { .l_onoff = 1 };

	array_each(fd, pair->fds, 2)
		setsockopt(*fd, SOL_SOCKET, SO_LINGER, &at_once, sizeof(at_once));
}

void port_forward_add(struct port_forward *relay, int inner, int outer)
{
	struct forwarded_pair *pair = xcalloc(1, sizeof(*pair));

	*pair = (struct forwarded_pair){ { inner, outer }, .next = relay->pairs };
	relay->pairs = pair;
	array_each(fd, pair->fds, 2)
		setsockopt(*fd, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int));
	if (++relay->count > PORT_FORWARD_PAIRS_MAX || !arm(relay, pair, EPOLL_CTL_ADD)) {
		reset(pair);
		drop(relay, pair);
	}
}

void port_forward_work(struct port_forward *relay, int timeout_ms)
{
	struct epoll_event event;

	for (int step = 0; step < STEPS_AT_ONCE; step++) {
		if (epoll_wait(relay->events, &event, 1, step ? 0 : timeout_ms) <= 0)
			return;
		struct forwarded_pair *pair = event.data.ptr;
		bool sound =
			pump(pair, INNER) && pump(pair, OUTER) && arm(relay, pair, EPOLL_CTL_MOD);

		if (!sound)
			reset(pair);
		if (!sound || (pair->flows[INNER] == DRY && pair->flows[OUTER] == DRY))
			drop(relay, pair);
	}
}

void port_forward_finish(struct port_forward *relay)
{
	int64_t deadline = clock_ms() + FINISH_MS;

	while (relay->pairs) {
		struct forwarded_pair *pair = relay->pairs;
		int64_t left = deadline - clock_ms();

		if (pair->flows[INNER] != DRY && left > 0) {
			port_forward_work(relay, (int)left);
			continue;
		}
		if (pair->flows[INNER] != DRY)
			reset(pair);
		drop(relay, pair);
	}
}
