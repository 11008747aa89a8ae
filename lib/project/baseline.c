#include "lib/project/baseline.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <sys/stat.h>

#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "lib/base/tree.h"

#define FORMAT "nvx baseline 1"
#define KEPT_MAX_BYTES ((size_t)64 << 20)
#define DEPTH_MAX 16

/* What git obeys in a repository's folder, and the bulk there that it does not. */
static const char *const obeyed_by_git[] = {
	"*/config",  "*/config.worktree", "*/commondir",       "*/gitdir",
	"*/hooks/*", "*/info/attributes", "*/git-rebase-todo", NULL,
};
static const char *const bulk_of_git[] = { "objects", "refs", "logs", "lfs", "rr-cache", NULL };

struct taking {
	struct baseline *baseline;
	int root;
	const struct mark *mark;
	size_t room;
};

static bool read_bytes(int dir, const char *name, const struct stat *st, size_t max,
		       struct buf *out)
{
	char text[PATH_MAX] = "";

	if (S_ISLNK(st->st_mode) && readlinkat(dir, name, text, sizeof(text) - 1) >= 0) {
		buf_add_str(out, text);
		return true;
	}
	if (!S_ISREG(st->st_mode) || (size_t)st->st_size > max)
		return false;
	autoclose int fd = file_open_beneath(dir, name, O_RDONLY | O_NONBLOCK, 0, NULL);

	return fd >= 0 && file_read_fd(fd, name, max, out, NULL) == 0;
}

static bool wants_bytes(const struct taking *taking)
{
	enum mark_kind kind = taking->mark->rule->kind;

	return file_rules_protects(kind) ? taking->baseline->flags & BASELINE_WRITABLE
					 : kind != MARK_SECRET;
}

/* Returns its mode. */
static mode_t keep(struct taking *taking, int dir, const char *path)
{
	const struct mark *mark = taking->mark;
	struct baseline_file *file = array_push(taking->baseline->files, taking->baseline->count);
	size_t max = taking->room < MANIFEST_MAX ? taking->room : MANIFEST_MAX;
	struct stat st;

	*file = (struct baseline_file){ xstrdup(path), mark->rule, strlen(mark->path),
					.reached = mark->reached };
	if (dir < 0 || fstatat(dir, path_name(path), &st, AT_SYMLINK_NOFOLLOW) < 0)
		return 0;
	file->mode = st.st_mode;
	file->inode = st.st_ino;
	file->changed = st.st_ctime;
	file->whole =
		S_ISDIR(st.st_mode) ||
		(wants_bytes(taking) && read_bytes(dir, path_name(path), &st, max, &file->bytes));
	if (file->whole) {
		taking->room -= file->bytes.len < max ? file->bytes.len : max;
	} else {
		buf_clear(&file->bytes);
		buf_addf(&file->bytes, "%jd %jd.%ld", (intmax_t)st.st_size, (intmax_t)st.st_ctime,
			 st.st_ctim.tv_nsec);
	}
	return st.st_mode;
}

static bool is_watched(const struct taking *taking, int dir, const struct dirent *entry,
		       const char *path)
{
	if (taking->mark->rule != &rule_git)
		return entry->d_type != DT_DIR || !str_in(entry->d_name, UNWATCHED_FOLDERS);
	if (entry->d_type == DT_DIR)
		return !str_in(entry->d_name, bulk_of_git) || faccessat(dir, "HEAD", F_OK, 0) < 0;
	return entry->d_type == DT_LNK ||
	       (str_matches(path, obeyed_by_git) && !str_ends(path, ".sample"));
}

static void keep_folder(struct taking *taking, int dir, const char *path, int depth)
{
	autofree char *through = path_join(path_name(path), ".");
	autoclosedir DIR *stream = depth < DEPTH_MAX ? tree_open(dir, through) : NULL;

	/* A folder that has come to refuse a listing must not pass for one that is unchanged. */
	if (!stream && depth == 0 && errno == EACCES &&
	    fchmodat(dir, path_name(path), 0700, AT_SYMLINK_NOFOLLOW) == 0)
		stream = tree_open(dir, through);
	if (!stream && depth > 0)
		keep(taking, dir, path);
	for (struct dirent *entry; stream && (entry = tree_next(stream));) {
		autofree char *child = path_join(path, entry->d_name);

		if (!is_watched(taking, dirfd(stream), entry, child))
			continue;
		if (entry->d_type == DT_DIR)
			keep_folder(taking, dirfd(stream), child, depth + 1);
		else
			keep(taking, dirfd(stream), child);
	}
}

static char *folder_of(const char *path)
{
	const char *slash = strrchr(path, '/');

	return xstrndup(path, slash ? (size_t)(slash - path) : 0);
}

static void keep_mark(struct taking *taking)
{
	const struct mark *mark = taking->mark;
	autofree char *folder = folder_of(mark->path);
	autoclose int dir = file_open_beneath(taking->root, folder, O_PATH | O_DIRECTORY, 0, NULL);

	if (S_ISDIR(keep(taking, dir, mark->path)) && file_rules_protects(mark->rule->kind) &&
	    mark->rule != &rule_sealed && wants_bytes(taking))
		keep_folder(taking, dir, mark->path, 0);
}

static int by_path(const void *a, const void *b)
{
	return strcmp(((const struct baseline_file *)a)->path,
		      ((const struct baseline_file *)b)->path);
}

int baseline_take(struct baseline *baseline, const struct inventory *inventory, struct error *err)
{
	autoclose int root = file_open_exact(inventory->root, O_PATH | O_DIRECTORY, err);
	struct taking taking = { baseline, root, NULL, KEPT_MAX_BYTES };

	if (root < 0)
		return -1;
	baseline->root = xstrdup(inventory->root);
	strv_add_all(&baseline->filled, strv_words(&inventory->filled));
	array_each(mark, inventory->marks, inventory->count) {
		taking.mark = mark;
		if (mark->rule->kind != MARK_PACKAGES && mark->rule->kind != MARK_ENVIRONMENT)
			keep_mark(&taking);
	}
	if (baseline->count)
		qsort(baseline->files, baseline->count, sizeof(*baseline->files), by_path);
	return 0;
}

const struct baseline_file *baseline_find(const struct baseline *baseline, const char *path)
{
	const struct baseline_file key = { .path = (char *)path };

	return baseline->count
		       ? bsearch(&key, baseline->files, baseline->count, sizeof(key), by_path)
		       : NULL;
}

int baseline_put_back(int root, const struct baseline_file *file, struct error *err)
{
	autofree char *folder = folder_of(file->path);
	autoclose int dir = file_make_dirs_beneath(root, folder, 0777, err);
	const char *name = path_name(file->path);
	mode_t mode = file->mode & 0777;

	if (dir < 0)
		return -1;
	if (!file->whole)
		return error_set(err, "it was too large to keep a copy of");
	if (!S_ISREG(file->mode)) {
		int made = S_ISDIR(file->mode) ? mkdirat(dir, name, mode)
					       : symlinkat(buf_str(&file->bytes), dir, name);

		return made < 0 ? error_errno(err, "create it") : 0;
	}
	autoclose int fd = file_open_beneath(dir, name, O_WRONLY | O_CREAT | O_EXCL, 0600, NULL);

	if (fd < 0 || file_write_all(fd, file->bytes.data, file->bytes.len) < 0 ||
	    fchmod(fd, mode) < 0)
		return error_errno(err, "write it");
	return 0;
}

/* The stored form is a row of fields that each end in a NUL, since a path need not be text. */
static void put_text(struct buf *out, const char *text)
{
	buf_add(out, text, strlen(text) + 1);
}

static void put_number(struct buf *out, uint64_t number)
{
	buf_addf(out, "%" PRIu64, number);
	buf_add_char(out, '\0');
}

static void put_list(struct buf *out, const struct strv *list)
{
	put_number(out, list->len);
	strv_each(item, list)
		put_text(out, item);
}

void baseline_store(const struct baseline *baseline, struct buf *out)
{
	put_text(out, FORMAT);
	put_text(out, baseline->root);
	put_text(out, baseline->command);
	put_number(out, baseline->flags);
	put_number(out, baseline->last_held);
	put_list(out, &baseline->filled);
	put_list(out, &baseline->granted);
	put_number(out, baseline->count);
	array_each(file, baseline->files, baseline->count) {
		const uint64_t numbers[] = { file->mark_len, file->reached, file->mode,
					     file->inode,    file->whole,   file->bytes.len };

		put_text(out, file->path);
		put_text(out, file->rule->names[0]);
		array_each(number, numbers, ARRAY_LEN(numbers))
			put_number(out, *number);
		buf_add(out, buf_str(&file->bytes), file->bytes.len);
	}
}

struct cursor {
	const char *at;
	size_t left;
	bool failed;
};

static const char *take(struct cursor *cursor, size_t len)
{
	const char *start = cursor->at;

	if ((cursor->failed |= len > cursor->left))
		return "";
	cursor->at += len;
	cursor->left -= len;
	return start;
}

static const char *get_text(struct cursor *cursor)
{
	return take(cursor, strnlen(cursor->at, cursor->left) + 1);
}

static uint64_t get_number(struct cursor *cursor, uint64_t max)
{
	uint64_t number = 0;

	cursor->failed |= !str_to_uint(get_text(cursor), max, &number);
	return cursor->failed ? 0 : number;
}

static void get_list(struct cursor *cursor, struct strv *list)
{
	for (uint64_t left = get_number(cursor, cursor->left); left && !cursor->failed; left--)
		strv_add(list, get_text(cursor));
}

static void get_file(struct cursor *cursor, const struct file_rules *rules,
		     struct baseline_file *file)
{
	file->path = xstrdup(get_text(cursor));
	file->rule = file_rules_named(rules, get_text(cursor)) ?: &rule_reached;
	file->mark_len = get_number(cursor, strlen(file->path));
	file->reached = get_number(cursor, 1);
	file->mode = (mode_t)get_number(cursor, UINT32_MAX);
	file->inode = get_number(cursor, UINT64_MAX);
	file->whole = get_number(cursor, 1);

	size_t len = get_number(cursor, cursor->left);
	const char *bytes = take(cursor, len);

	buf_add(&file->bytes, bytes, cursor->failed ? 0 : len);
}

int baseline_load(struct baseline *baseline, const struct buf *stored,
		  const struct file_rules *rules, struct error *err)
{
	struct cursor cursor = { buf_str(stored), stored->len, false };

	if (!str_eq(get_text(&cursor), FORMAT))
		return error_set(err, "it is damaged, or of another version of nvx");
	baseline->root = xstrdup(get_text(&cursor));
	baseline->command = xstrdup(get_text(&cursor));
	baseline->flags = (unsigned)get_number(&cursor, UINT_MAX);
	baseline->last_held = (unsigned)get_number(&cursor, UINT_MAX);
	get_list(&cursor, &baseline->filled);
	get_list(&cursor, &baseline->granted);
	for (uint64_t left = get_number(&cursor, cursor.left); left && !cursor.failed; left--)
		get_file(&cursor, rules, array_push(baseline->files, baseline->count));
	return cursor.failed || *baseline->root != '/' ? error_set(err, "it is damaged") : 0;
}

void baseline_clear(struct baseline *baseline)
{
	array_each(file, baseline->files, baseline->count) {
		free(file->path);
		buf_clear(&file->bytes);
	}
	free(baseline->files);
	free(baseline->root);
	free(baseline->command);
	strv_clear(&baseline->filled);
	strv_clear(&baseline->granted);
	*baseline = (struct baseline){ 0 };
}
