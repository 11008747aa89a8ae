#include "launcher/global/swap.h"

#include <errno.h>
#include <stdio.h>

#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/tree.h"

/* The new and the old wait beside the real name, so that the last steps are only renames. */
struct swap {
	const char *path;
	char *fresh; /* NULL for a removal. */
	char *old;
	bool old_moved, fresh_moved;
};

static int get_ready(struct swap *swap, const struct mirror *mirror, bool is_removal, size_t index,
		     struct error *err)
{
	autofree char *parent = path_parent(swap->path);
	autoclose int dir = file_make_dirs(parent, 0755, err);

	swap->old = xasprintf("%s/.nvx-old-%d-%zu", parent, (int)getpid(), index);
	if (dir < 0 || access(parent, W_OK) < 0)
		return dir < 0 ? -1 : error_errno(err, "write to %s", parent);
	if (is_removal)
		return 0;
	swap->fresh = xasprintf("%s/.nvx-new-%d-%zu", parent, (int)getpid(), index);
	return mirror_copy_out(mirror, swap->path, dir, path_name(swap->fresh), err);
}

static int go(struct swap *swap, struct error *err)
{
	/* An overlay file system cannot rename a folder of its lower layer, so this may copy. */
	if (faccessat(AT_FDCWD, swap->path, F_OK, AT_SYMLINK_NOFOLLOW) == 0 &&
	    !(swap->old_moved = tree_move(AT_FDCWD, swap->path, AT_FDCWD, swap->old, err) == 0))
		return -1;
	if (swap->fresh && !(swap->fresh_moved = rename(swap->fresh, swap->path) == 0))
		return error_errno(err, "replace %s", swap->path);
	return 0;
}

static void end(struct swap *swap, bool failed)
{
	if (failed && swap->fresh_moved)
		tree_remove(AT_FDCWD, swap->path, NULL);
	if (swap->old_moved && (!failed || rename(swap->old, swap->path) == 0))
		tree_remove(AT_FDCWD, swap->old, NULL);
	if (swap->fresh)
		tree_remove(AT_FDCWD, swap->fresh, NULL);
	free(swap->fresh);
	free(swap->old);
}

int swap_in(const struct mirror *mirror, const struct strv *replaced, const struct strv *removed,
	    struct error *err)
{
	size_t count = replaced->len + removed->len;
	autofree struct swap *swaps = xcalloc(count + 1, sizeof(*swaps));
	int result = 0;

	for (size_t i = 0; i < count && result == 0; i++) {
		bool is_removal = i >= replaced->len;

		swaps[i].path = is_removal ? removed->items[i - replaced->len] : replaced->items[i];
		result = get_ready(&swaps[i], mirror, is_removal, i, err);
	}
	for (size_t i = 0; i < count && result == 0; i++)
		result = go(&swaps[i], err);
	for (size_t i = count; i-- > 0;)
		end(&swaps[i], result < 0);
	return result;
}
