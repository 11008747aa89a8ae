#include "lib/store/scratch.h"

#include <inttypes.h>
#include <sys/random.h>

#include "lib/base/dirs.h"
#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/tree.h"
#include "lib/store/lease.h"

int scratch_open(const char *label, char **path, struct error *err)
{
	autofree char *area = path_join(dirs_cache(), SCRATCH_AREA);
	autoclose int dir = file_make_dirs(area, 0700, err);
	uint64_t random;

	if (dir < 0)
		return -1;
	if (getentropy(&random, sizeof(random)) < 0)
		return error_errno(err, "getentropy");

	/* Short, since a Unix socket's path inside must fit in 108 bytes. */
	autofree char *made = xasprintf("%s/%s-%012" PRIx64, area, label, random >> 16);
	int fd = lease_take(AT_FDCWD, made, err);

	if (fd >= 0)
		*path = take_ptr(&made);
	return fd;
}

void scratch_remove(int fd, const char *path)
{
	if (fd < 0)
		return;
	tree_remove(AT_FDCWD, path, NULL);
	close(fd);
}
