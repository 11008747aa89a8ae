#include "lib/sandbox/doors.h"

#include "lib/base/mem.h"
#include "lib/sandbox/loopback.h"

struct doorway {
	struct sandbox *sandbox;
	int fd; /* Until it is handed over. */
};

void doors_knock(const struct sandbox *sandbox, size_t index, int fd)
{
	const struct door *door = &sandbox->plan->doors[index];
	const struct sandbox_options *options = sandbox->options;
	struct address address = address_of(door->address, door->port);

	if (options->knock && fd >= 0)
		options->knock(options->context, &address.v4, fd);
	else
		cleanup_fd(&fd);
}

static bool on_traffic(void *context)
{
	struct doorway *doorway = context;
	const struct sandbox *sandbox = doorway->sandbox;

	doors_knock(sandbox, (size_t)(doorway - sandbox->doorways), take_fd(&doorway->fd));
	return false;
}

int doors_open(struct sandbox *sandbox, struct error *err)
{
	const struct sandbox_plan *plan = sandbox->plan;

	if (!setup_own_network(&sandbox->setup))
		return 0;
	sandbox->doorways = xcalloc(plan->door_count + 1, sizeof(struct doorway));
	array_each(door, plan->doors, plan->door_count) {
		struct doorway *doorway = &sandbox->doorways[door - plan->doors];
		struct address address = address_of(door->address, door->port);
		int fd = sandbox_socket(sandbox, AF_INET, door->udp ? SOCK_DGRAM : SOCK_STREAM);

		*doorway = (struct doorway){ sandbox, fd };
		if (fd < 0 || bind(fd, &address.any, address.len) < 0 ||
		    (!door->udp && listen(fd, SOMAXCONN) < 0))
			return error_errno(err, "listen on %s:%u inside", door->address,
					   door->port);
		sandbox_watch(sandbox, fd, on_traffic, doorway);
	}
	return 0;
}

void doors_close(struct sandbox *sandbox)
{
	for (struct doorway *doorway = sandbox->doorways; doorway && doorway->sandbox; doorway++)
		cleanup_fd(&doorway->fd);
	free(take_ptr(&sandbox->doorways));
}
