/*
 * The new and the old wait beside the real name, so that the last steps are only renames. A
 * journal lists the paths first, and gains one byte once every new file is ready.
 */
#include "launcher/delivery/swap.h"

#include <errno.h>
#include <stdio.h>

#include "lib/base/dirs.h"
#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "lib/base/tree.h"
#include "lib/store/state.h"

#define AREA "swap"
#define JOURNAL "journal"
#define JOURNAL_MAX ((size_t)256 << 20)

enum { REPLACE = '+', REMOVE = '-', READY = '!' };

struct swap {
	char *path, *fresh, *old;
	bool removes, old_moved, fresh_moved;
};

struct swaps {
	struct swap *items;
	size_t len;
	bool ready;
};

static void swaps_clear(struct swaps *swaps)
{
	array_each(swap, swaps->items, swaps->len) {
		free(swap->path);
		free(swap->fresh);
		free(swap->old);
	}
	free(swaps->items);
}

/* Each entry is REPLACE or REMOVE, a path, and a NUL. */
static void read_journal(const struct buf *journal, struct swaps *swaps)
{
	for (size_t at = 0; at < journal->len; at += strlen(journal->data + at) + 1) {
		const char *entry = journal->data + at;

		swaps->ready = *entry == READY;
		if (!*entry || entry[1] != '/')
			return;
		autofree char *parent = path_parent(entry + 1);
		size_t index = swaps->len;

		*array_push(swaps->items, swaps->len) = (struct swap){
			xstrdup(entry + 1), xasprintf("%s/.nvx-new-%zu", parent, index),
			xasprintf("%s/.nvx-old-%zu", parent, index), .removes = *entry == REMOVE
		};
	}
}

static bool exists(const char *path)
{
	return faccessat(AT_FDCWD, path, F_OK, AT_SYMLINK_NOFOLLOW) == 0;
}

static int get_ready(const struct swap *swap, const struct mirror *mirror, struct error *err)
{
	autofree char *parent = path_parent(swap->path);
	autoclose int dir = file_make_dirs(parent, 0777, err);

	if (dir < 0 || access(parent, W_OK) < 0)
		return dir < 0 ? -1 : error_errno(err, "write to %s", parent);
	if (tree_remove(AT_FDCWD, swap->old, err) < 0 ||
	    tree_remove(AT_FDCWD, swap->fresh, err) < 0)
		return -1;
	return swap->removes
		       ? 0
		       : mirror_copy_out(mirror, swap->path, dir, path_name(swap->fresh), err);
}

/* It may be repeated after a kill at any point. */
static int go(struct swap *swap, struct error *err)
{
	if (!swap->removes && !exists(swap->fresh))
		return 0;
	/* An overlay file system cannot rename a folder of its lower layer, so this may copy. */
	if (exists(swap->path) &&
	    (tree_remove(AT_FDCWD, swap->old, err) < 0 ||
	     !(swap->old_moved = tree_move(AT_FDCWD, swap->path, AT_FDCWD, swap->old, err) == 0)))
		return -1;
	if (!swap->removes && !(swap->fresh_moved = rename(swap->fresh, swap->path) == 0))
		return error_errno(err, "replace %s", swap->path);
	return 0;
}

static int finish(int area, struct swaps *swaps, struct error *err)
{
	int result = swaps->ready ? 0 : -1;

	for (size_t i = 0; i < swaps->len && result == 0; i++)
		result = go(&swaps->items[i], err);
	for (size_t i = swaps->len; i-- > 0;) {
		const struct swap *swap = &swaps->items[i];

		if (result < 0 && swap->fresh_moved)
			tree_remove(AT_FDCWD, swap->path, NULL);
		if (result == 0 || (swap->old_moved && rename(swap->old, swap->path) == 0))
			tree_remove(AT_FDCWD, swap->old, NULL);
		tree_remove(AT_FDCWD, swap->fresh, NULL);
	}
	unlinkat(area, JOURNAL, 0);
	return result;
}

/* Whoever holds the lock of @area and finds a journal has outlived its writer. */
static void recover(int area)
{
	autoclear(buf) journal = { 0 };
	autoclear(swaps) swaps = { 0 };
	struct error ignored = { 0 };

	if (file_read(area, JOURNAL, JOURNAL_MAX, &journal, NULL) < 0)
		return;
	read_journal(&journal, &swaps);
	finish(area, &swaps, &ignored);
}

void swap_recover(void)
{
	autofree char *journal = path_join(dirs_state(), AREA "/" JOURNAL);
	autoclose int area = exists(journal) ? state_lock(AREA, NULL) : -1;

	if (area >= 0)
		recover(area);
}

static void add_entries(struct buf *journal, char action, const struct strv *paths)
{
	strv_each(path, paths) {
		buf_add_char(journal, action);
		buf_add(journal, path, strlen(path) + 1);
	}
}

int swap_in(const struct mirror *mirror, const struct strv *replaced, const struct strv *removed,
	    struct error *err)
{
	autoclear(buf) journal = { 0 };
	autoclear(swaps) swaps = { 0 };
	autoclose int area = state_lock(AREA, err);

	if (area < 0)
		return -1;
	recover(area);
	add_entries(&journal, REPLACE, replaced);
	add_entries(&journal, REMOVE, removed);
	read_journal(&journal, &swaps);

	int result = file_replace(area, JOURNAL, buf_str(&journal), journal.len, 0600, err);

	for (size_t i = 0; i < swaps.len && result == 0; i++)
		result = get_ready(&swaps.items[i], mirror, err);
	buf_add_char(&journal, READY);
	swaps.ready = result == 0 &&
		      file_replace(area, JOURNAL, journal.data, journal.len, 0600, err) == 0;
	return finish(area, &swaps, err);
}
