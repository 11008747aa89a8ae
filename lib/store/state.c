#include "lib/store/state.h"

#include <sys/file.h>

#include "lib/base/dirs.h"
#include "lib/base/file.h"
#include "lib/base/path.h"

int state_open(const char *sub, struct error *err)
{
	autofree char *path = path_absolute(dirs_state(), sub);

	int dir = file_make_dirs(path, 0700, err);

	return dir < 0 ? error_wrap(err, "cannot use nvx's state (XDG_STATE_HOME moves it)") : dir;
}

int state_lock(const char *sub, struct error *err)
{
	autoclose int dir = state_open(sub, err);

	if (dir < 0)
		return -1;
	if (flock(dir, LOCK_EX) < 0)
		return error_errno(err, "lock %s/%s", dirs_state(), sub);
	return take_fd(&dir);
}
