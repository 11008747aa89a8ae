#include "lib/store/scratch.h"

#include <inttypes.h>
#include <sys/random.h>

#include "lib/base/dirs.h"
#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/tree.h"
#include "lib/store/lease.h"

char *scratch_name(const char *label, struct error *err)
{
	uint64_t random;

	if (getentropy(&random, sizeof(random)) < 0) {
		error_errno(err, "getentropy");
		return NULL;
	}
	/* Short, since a Unix socket's path inside must fit in 108 bytes. */
	return xasprintf("%s/" SCRATCH_AREA "/%s-%012" PRIx64, dirs_cache(), label, random >> 16);
}

int scratch_create(const char *path, struct error *err)
{
	autofree char *area = path_parent(path);
	autoclose int dir = file_make_dirs(area, 0700, err);

	return dir < 0 ? -1 : lease_take(AT_FDCWD, path, err);
}

int scratch_open(const char *label, char **path, struct error *err)
{
	autofree char *name = scratch_name(label, err);
	int fd = name ? scratch_create(name, err) : -1;

	if (fd >= 0)
		*path = take_ptr(&name);
	return fd;
}

void scratch_remove(int fd, const char *path)
{
	if (fd < 0)
		return;
	tree_remove(AT_FDCWD, path, NULL);
	close(fd);
}
