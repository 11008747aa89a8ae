#include "launcher/global/replica.h"

#include <errno.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "launcher/report.h"
#include "lib/base/dirs.h"
#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "lib/base/tree.h"
#include "lib/store/cache.h"

#define COPY CACHE_DATA "/replica"
#define PAIRS "pairs"
#define PAIRS_MAX ((size_t)256 << 20)

struct pair {
	uint64_t inodes[2], changed[2];
};

/* One name in a real folder and in its copy. A mode of 0 means that it is absent. */
struct entry {
	int real_dir, copy_dir;
	const char *name;
	struct stat real, copy;
};

static struct entry entry_at(int real_dir, int copy_dir, const char *name)
{
	struct entry entry = { real_dir, copy_dir, .name = name };

	if (fstatat(real_dir, name, &entry.real, AT_SYMLINK_NOFOLLOW) < 0)
		entry.real.st_mode = 0;
	if (fstatat(copy_dir, name, &entry.copy, AT_SYMLINK_NOFOLLOW) < 0)
		entry.copy.st_mode = 0;
	return entry;
}

static bool are_folders(const struct entry *entry)
{
	return S_ISDIR(entry->real.st_mode) && S_ISDIR(entry->copy.st_mode);
}

static uint64_t changed_at(const struct stat *st)
{
	return (uint64_t)st->st_ctim.tv_sec * 1000000000 + (uint64_t)st->st_ctim.tv_nsec;
}

static struct pair pair_of(const struct entry *entry)
{
	return (struct pair){ { entry->real.st_ino, entry->copy.st_ino },
			      { changed_at(&entry->real), changed_at(&entry->copy) } };
}

static int by_bytes(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(struct pair));
}

static void sort(struct buf *pairs)
{
	if (pairs->len)
		qsort(pairs->data, pairs->len / sizeof(struct pair), sizeof(struct pair), by_bytes);
}

/* Where times are whole seconds, a change could go unseen. */
static bool is_paired(const struct buf *pairs, const struct entry *entry)
{
	struct pair pair = pair_of(entry);

	return entry->real.st_mode && entry->copy.st_mode && entry->copy.st_ctim.tv_nsec &&
	       bsearch(&pair, buf_str(pairs), pairs->len / sizeof(pair), sizeof(pair), by_bytes);
}

/* What differs in size had the mirror's path in it, which is another in each run. */
static void add_pairs(struct buf *pairs, const struct entry *entry)
{
	struct pair pair = pair_of(entry);

	if (!are_folders(entry)) {
		if (entry->real.st_mode && entry->real.st_mode == entry->copy.st_mode &&
		    entry->real.st_size == entry->copy.st_size)
			buf_add(pairs, &pair, sizeof(pair));
		return;
	}
	autoclosedir DIR *real = tree_open(entry->real_dir, entry->name);
	autoclosedir DIR *copy = tree_open(entry->copy_dir, entry->name);

	for (struct dirent *each; real && copy && (each = tree_next(real));) {
		struct entry child = entry_at(dirfd(real), dirfd(copy), each->d_name);

		add_pairs(pairs, &child);
	}
}

/* Add the names that either folder has, each once. Both are then open. */
static int open_both(const struct entry *entry, int *real, int *copy, struct strv *names,
		     struct error *err)
{
	autoclear(strv) all = { 0 };

	if ((*real = file_open_beneath(entry->real_dir, entry->name, O_PATH, 0, err)) < 0 ||
	    (*copy = file_open_beneath(entry->copy_dir, entry->name, O_PATH, 0, err)) < 0 ||
	    tree_list(*real, ".", &all, err) < 0 || tree_list(*copy, ".", &all, err) < 0)
		return -1;
	for (size_t i = 0; i < all.len; i++)
		if (!i || !str_eq(all.items[i], all.items[i - 1]))
			strv_add(names, all.items[i]);
	return 0;
}

static int refresh(const struct buf *old, struct buf *pairs, const struct entry *entry,
		   struct error *err)
{
	autoclear(strv) names = { 0 };
	autoclose int real = -1, copy = -1;

	if (is_paired(old, entry)) {
		add_pairs(pairs, entry);
		return 0;
	}
	if (are_folders(entry) && entry->real.st_mode == entry->copy.st_mode) {
		if (open_both(entry, &real, &copy, &names, err) < 0)
			return -1;
		strv_each(name, &names) {
			struct entry child = entry_at(real, copy, name);

			if (refresh(old, pairs, &child, err) < 0)
				return -1;
		}
		return 0;
	}
	if (tree_remove(entry->copy_dir, entry->name, err) < 0 ||
	    (entry->real.st_mode &&
	     tree_copy(entry->real_dir, entry->name, entry->copy_dir, entry->name, err) < 0))
		return -1;
	struct entry copied = entry_at(entry->real_dir, entry->copy_dir, entry->name);

	add_pairs(pairs, &copied);
	return 0;
}

int replica_lock(struct replica *replica, const char *store, struct notices *notices,
		 struct error *err)
{
	autofree char *real = dirs_resolve(store);
	autofree char *owner = xasprintf("tool:global:%s", real);
	autoclose int slot = cache_open(owner, err);
	autoclose int lock =
		slot < 0 ? -1 : file_open_beneath(slot, "lock", O_RDWR | O_CREAT, 0600, err);

	if (lock < 0)
		return -1;
	if (flock(lock, LOCK_EX | LOCK_NB) < 0) {
		notice_add(notices, NOTICE_WARNING, "global_busy", store, NULL,
			   "waiting for another install into %s", store);
		report_early(&(struct notices){ notices->items + notices->len - 1, 1 });
		if (flock(lock, LOCK_EX) < 0)
			return error_errno(err, "lock %s", store);
	}
	*replica = (struct replica){ xstrdup(store), take_fd(&slot), .lock = take_fd(&lock) };
	return 0;
}

/* The real @path and its copy, which must both be folders. */
static int open_top(const struct mirror *mirror, const char *path, int *real, int *copy,
		    struct error *err)
{
	if ((*real = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC)) < 0)
		return error_errno(err, "open %s", path);
	*copy = file_open_beneath(mirror->folder, path + 1, O_PATH | O_DIRECTORY, 0, err);
	return *copy < 0 ? -1 : 0;
}

int replica_lend(struct replica *replica, const struct mirror *mirror, struct error *err)
{
	const char *store = replica->store;
	autofree char *parent = path_parent(store);
	autoclose int above = mirror_make(mirror, parent, err);
	autoclose int real = -1, copy = -1;
	autoclear(buf) old = { 0 };

	replica->lent = true;
	if (above < 0 || !file_is_dir(store))
		return above < 0 ? -1 : 0;
	if ((file_read(replica->slot, PAIRS, PAIRS_MAX, &old, NULL) < 0 ||
	     renameat(replica->slot, COPY, above, path_name(store)) < 0) &&
	    mkdirat(above, path_name(store), 0700) < 0)
		return error_errno(err, "write to %s", mirror->path);
	if (open_top(mirror, store, &real, &copy, err) < 0)
		return -1;
	struct entry top = entry_at(real, copy, ".");

	top.copy.st_mode = top.real.st_mode;
	if (refresh(&old, &replica->pairs, &top, err) < 0) {
		replica->lent = false;
		return -1;
	}
	sort(&replica->pairs);
	return 0;
}

struct comparison {
	const struct buf *pairs;
	struct strv *replaced, *removed;
};

static int compare(const struct comparison *comparison, const struct entry *entry, const char *path,
		   struct error *err)
{
	autoclear(strv) names = { 0 };
	autoclose int real = -1, copy = -1;

	if (!are_folders(entry)) {
		strv_add(entry->copy.st_mode ? comparison->replaced : comparison->removed, path);
		return 0;
	}
	if (open_both(entry, &real, &copy, &names, err) < 0)
		return -1;
	strv_each(name, &names) {
		struct entry child = entry_at(real, copy, name);

		if (is_paired(comparison->pairs, &child) ||
		    (!are_folders(&child) && tree_equal(real, name, copy, name)))
			continue;
		autofree char *below = path_join(path, name);

		if (compare(comparison, &child, below, err) < 0)
			return -1;
	}
	return 0;
}

int replica_compare(const struct replica *replica, const struct mirror *mirror,
		    struct strv *replaced, struct strv *removed, struct error *err)
{
	autoclose int real = -1, copy = -1;

	if (!file_is_dir(replica->store)) {
		strv_add(replaced, replica->store);
		return 0;
	}
	if (open_top(mirror, replica->store, &real, &copy, err) < 0)
		return -1;
	struct entry top = entry_at(real, copy, ".");

	return compare(&(struct comparison){ &replica->pairs, replaced, removed }, &top,
		       replica->store, err);
}

/* It only saves time, so a failure costs the next install a whole copy and no more. */
static void keep(struct replica *replica, const struct mirror *mirror, const struct strv *delivered)
{
	autofree char *above = path_parent(replica->store);
	autoclose int from = file_open_beneath(mirror->folder, above + 1, O_PATH, 0, NULL);
	autoclose int data = file_make_dirs_beneath(replica->slot, CACHE_DATA, 0700, NULL);

	strv_each(path, delivered) {
		autofree char *parent = path_parent(path);
		autoclose int real = -1, copy = -1;

		if (!path_within(path, replica->store) ||
		    open_top(mirror, parent, &real, &copy, NULL) < 0)
			continue;
		struct entry entry = entry_at(real, copy, path_name(path));

		add_pairs(&replica->pairs, &entry);
	}
	sort(&replica->pairs);
	if (data >= 0 && mirror_has(mirror, replica->store) == S_IFDIR &&
	    tree_remove(replica->slot, COPY, NULL) == 0 &&
	    file_replace(replica->slot, PAIRS, buf_str(&replica->pairs), replica->pairs.len, 0600,
			 NULL) == 0)
		renameat(from, path_name(replica->store), replica->slot, COPY);
}

void replica_return(struct replica *replica, const struct mirror *mirror,
		    const struct strv *delivered)
{
	if (!replica->store)
		return;
	if (replica->lent)
		keep(replica, mirror, delivered);
	close(replica->lock);
	close(replica->slot);
	buf_clear(&replica->pairs);
	free(take_ptr(&replica->store));
}
