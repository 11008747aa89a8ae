#include "lib/store/cache.h"

#include <errno.h>
#include <sys/stat.h>

#include "lib/base/dirs.h"
#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/store/lease.h"
#include "lib/store/record.h"

char *cache_path(const char *owner)
{
	autofree char *name = record_name(owner);

	return xasprintf("%s/" CACHE_SLOTS "/%s", dirs_cache(), name);
}

/* A crafted name can hash like another project's, and must not get that project's cache. */
static int claim(int slot, const char *owner, struct error *err)
{
	autojson cJSON *record = record_load(slot, CACHE_RECORD, err);

	if (!record && err->code == ENOENT) {
		record = record_new(owner);
		return record_store(slot, CACHE_RECORD, record, err);
	}
	if (!record)
		return -1;
	if (!record_belongs_to(record, owner))
		return error_set(err, "it belongs to %s", json_string(record, "owner"));
	if (utimensat(slot, CACHE_RECORD, NULL, 0) < 0)
		return error_errno(err, "write to it");
	return 0;
}

int cache_open(const char *owner, struct error *err)
{
	autofree char *path = cache_path(owner);
	autofree char *slots = path_parent(path);
	autoclose int dir = file_make_dirs(slots, 0700, err);
	autoclose int slot = dir < 0 ? -1 : lease_take(dir, path_name(path), err);

	if (slot < 0 || claim(slot, owner, err) < 0)
		return error_wrap(err, "cannot use the cache %s (XDG_CACHE_HOME moves it)", path);
	return take_fd(&slot);
}
