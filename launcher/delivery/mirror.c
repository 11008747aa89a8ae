#include "launcher/delivery/mirror.h"

#include <errno.h>
#include <limits.h>
#include <sys/stat.h>

#include "lib/base/dirs.h"
#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "lib/base/tree.h"
#include "lib/store/scratch.h"

#define TEXT_MAX ((size_t)16 << 20)
#define WAYS_MAX 4096

char *mirror_path(const struct mirror *mirror, const char *path)
{
	return xasprintf("%s%s", mirror->path, path);
}

char *mirror_way(const char *from, const char *to)
{
	autofree char *dir = xstrdup(from);
	struct buf way = { 0 };

	for (; !path_within(to, dir); path_up(dir))
		buf_add_str(&way, "../");
	buf_add_str(&way, path_below(to, dir));
	return buf_take(&way);
}

int mirror_make(const struct mirror *mirror, const char *path, struct error *err)
{
	return file_make_dirs_beneath(mirror->folder, path + 1, 0755, err);
}

static int open_parent(const struct mirror *mirror, const char *path, struct error *err)
{
	autofree char *parent = path_parent(path);

	return file_open_beneath(mirror->folder, parent + 1, O_PATH | O_DIRECTORY, 0, err);
}

static char *replace_all(const char *text, const char *from, const char *to)
{
	struct buf out = { 0 };

	for (const char *at; (at = strstr(text, from)); text = at + strlen(from))
		buf_addf(&out, "%.*s%s", (int)(at - text), text, to);
	buf_add_str(&out, text);
	return buf_take(&out);
}

/* A file that is not text, or is too large for a script or a record, stays as it is. */
static int rewrite_file(int dir, const char *name, const char *const *pairs, struct error *err)
{
	autoclear(buf) text = { 0 };
	autofree char *changed = NULL;
	struct stat st;

	if (fstatat(dir, name, &st, AT_SYMLINK_NOFOLLOW) < 0 || !S_ISREG(st.st_mode) ||
	    (size_t)st.st_size > TEXT_MAX || file_read(dir, name, TEXT_MAX, &text, NULL) < 0 ||
	    strlen(buf_str(&text)) != text.len)
		return 0;
	for (; *pairs; pairs += 2) {
		if (!strstr(changed ?: buf_str(&text), pairs[0]))
			continue;
		autofree char *earlier = take_ptr(&changed);

		changed = replace_all(earlier ?: text.data, pairs[0], pairs[1]);
	}
	return changed ? file_replace(dir, name, changed, strlen(changed), st.st_mode & 0777, err)
		       : 0;
}

int mirror_open(struct mirror *mirror, const char *path, struct error *err)
{
	if ((mirror->folder = scratch_create(path, err)) < 0)
		return -1;
	mirror->path = xstrdup(path);
	strv_add_all(&mirror->corrections, WORDS(mirror->path, ""));
	return 0;
}

void mirror_correct(struct mirror *mirror, const char *inside, const char *outside)
{
	autoclear(strv) later = mirror->corrections;

	mirror->corrections = (struct strv){ 0 };
	strv_add_all(&mirror->corrections, WORDS(inside, outside));
	strv_add_all(&mirror->corrections, strv_words(&later));
}

void mirror_clear(struct mirror *mirror)
{
	if (mirror->path)
		scratch_remove(mirror->folder, mirror->path);
	free(take_ptr(&mirror->path));
	strv_clear(&mirror->corrections);
}

int mirror_copy_in(const struct mirror *mirror, const char *path, struct error *err)
{
	autofree char *parent = path_parent(path);
	autoclose int dir = mirror_make(mirror, parent, err);

	if (dir < 0 || !file_exists_in(parent, path_name(path)) || mirror_has(mirror, path))
		return dir < 0 ? -1 : 0;
	return tree_copy(AT_FDCWD, path, dir, path_name(path), err);
}

int mirror_link(const struct mirror *mirror, const char *path, struct error *err)
{
	autofree char *parent = path_parent(path);
	autoclose int dir = mirror_make(mirror, parent, err);

	if (dir < 0)
		return -1;
	if (symlinkat(path, dir, path_name(path)) < 0 && errno != EEXIST)
		return error_errno(err, "link to %s", path);
	return 0;
}

int mirror_redirect(const struct mirror *mirror, const char *record, const char *path,
		    struct error *err)
{
	autofree char *copy = mirror_path(mirror, path);
	autoclose int dir = open_parent(mirror, record, NULL);

	return dir < 0 ? 0 : rewrite_file(dir, path_name(record), WORDS(path, copy), err);
}

int mirror_rewrite(const char *record, const char *const *pairs, struct error *err)
{
	autofree char *parent = path_parent(record);
	autoclose int dir = file_open_exact(parent, O_PATH | O_DIRECTORY, NULL);

	return dir < 0 ? 0 : rewrite_file(dir, path_name(record), pairs, err);
}

int mirror_rebase(const struct mirror *mirror, const char *path, struct error *err)
{
	autofree char *folder = path_parent(path);
	autofree char *made_in = mirror_path(mirror, folder);
	autoclose int dir = open_parent(mirror, path, err);
	autoclear(buf) text = { 0 };
	autoclear(strv) pairs = { 0 };

	if (dir < 0 || file_read(dir, path_name(path), TEXT_MAX, &text, err) < 0)
		return -1;
	for (const char *at = buf_str(&text); (at = strstr(at, "\"../")); at++) {
		autofree char *inside = xstrndup(at + 1, strcspn(at + 1, "\"\n"));
		autofree char *target = path_absolute(made_in, inside);
		autofree char *way = mirror_way(folder, target);
		int len = (int)strlen(way) - str_ends(way, "/");

		if (path_within(target, mirror->path))
			continue;
		if (pairs.len == (size_t)2 * WAYS_MAX)
			return error_set(err, "%s names more than %d paths", path, WAYS_MAX);
		strv_addf(&pairs, "\"%s\"", inside);
		strv_addf(&pairs, "\"%.*s\"", len ?: 1, len ? way : ".");
	}
	return rewrite_file(dir, path_name(path), strv_words(&pairs), err);
}

/* @folder is the real one that the link will be in. */
static int rewrite_link(const struct mirror *mirror, int dir, const char *name, const char *folder,
			struct error *err)
{
	char text[PATH_MAX] = "";

	if (readlinkat(dir, name, text, sizeof(text) - 1) < 0)
		return error_errno(err, "read %s/%s", folder, name);
	autofree char *made_in = mirror_path(mirror, folder);
	autofree char *target = path_absolute(made_in, text);
	bool is_inside = path_within(target, mirror->path);

	if (is_inside != (*text == '/'))
		return 0;
	autofree char *real_folder = dirs_resolve(folder);
	autofree char *way = is_inside ? xstrdup(target + strlen(mirror->path))
				       : mirror_way(real_folder, target);

	if (unlinkat(dir, name, 0) < 0 || symlinkat(way, dir, name) < 0)
		return error_errno(err, "write %s/%s", folder, name);
	return 0;
}

/* The tree is our own copy, so its depth is bounded. */
static int rewrite_tree(const struct mirror *mirror, int dir, const char *name, const char *path,
			struct error *err)
{
	autofree char *folder = path_parent(path);
	struct stat st;

	if (fstatat(dir, name, &st, AT_SYMLINK_NOFOLLOW) < 0)
		return error_errno(err, "open %s", path);
	if (S_ISLNK(st.st_mode))
		return rewrite_link(mirror, dir, name, folder, err);
	if (!S_ISDIR(st.st_mode))
		return rewrite_file(dir, name, strv_words(&mirror->corrections), err);

	autoclear(strv) names = { 0 };
	autoclose int inner = file_open_beneath(dir, name, O_PATH | O_DIRECTORY, 0, err);

	if (inner < 0 || tree_list(dir, name, &names, err) < 0)
		return -1;
	strv_each(child, &names) {
		autofree char *child_path = path_join(path, child);

		if (rewrite_tree(mirror, inner, child, child_path, err) < 0)
			return -1;
	}
	return 0;
}

/* A copy and no move: no hard link may be left to a cache that contained code writes. */
int mirror_copy_out(const struct mirror *mirror, const char *path, int dir, const char *name,
		    struct error *err)
{
	autoclose int from = open_parent(mirror, path, err);

	if (from < 0 || tree_copy(from, path_name(path), dir, name, err) < 0)
		return -1;
	return rewrite_tree(mirror, dir, name, path, err);
}

mode_t mirror_has(const struct mirror *mirror, const char *path)
{
	autoclose int dir = open_parent(mirror, path, NULL);
	struct stat st;

	return dir >= 0 && fstatat(dir, path_name(path), &st, AT_SYMLINK_NOFOLLOW) == 0
		       ? st.st_mode & S_IFMT
		       : 0;
}
