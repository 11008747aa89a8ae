#include "lib/project/survey.h"

#include <errno.h>
#include <sys/stat.h>

#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "lib/base/tree.h"

/* A folder past either limit counts as sealed. */
#define DEPTH_MAX 64
#define PATH_LEN_MAX 2048

struct walk {
	struct survey *survey;
	const struct rules *rules;
	unsigned flags;
};

static void push(struct survey *survey, const char *path, const struct mark_rule *rule,
		 unsigned type)
{
	struct mark mark = { xstrdup(path), rule, type, false, false };

	mark.secret = type != DT_DIR && rules_is_secret(path_name(path));
	*array_push(survey->marks, survey->count) = mark;
}

/* Git takes any folder with these in it for a repository, and obeys its settings. */
static void note_bare_repository(const struct walk *walk, int dir, const char *path)
{
	static const char *const parts[] = { "HEAD", "config", "commondir", "hooks" };
	struct stat st;

	if (fstatat(dir, "refs", &st, AT_SYMLINK_NOFOLLOW) < 0 &&
	    fstatat(dir, "commondir", &st, AT_SYMLINK_NOFOLLOW) < 0)
		return;
	array_each(part, parts, ARRAY_LEN(parts)) {
		autofree char *child = path_join(path, *part);

		if (fstatat(dir, *part, &st, AT_SYMLINK_NOFOLLOW) == 0)
			push(walk->survey, child, &rule_reached, IFTODT(st.st_mode));
	}
}

static DIR *enter(const struct walk *walk, int dir, const char *name, const char *path)
{
	/* The way through "." needs the right to search as well as the right to list. */
	autofree char *through = path_join(name, ".");
	DIR *stream = tree_open(dir, through);
	struct stat st;

	if (stream || errno != EACCES || !(walk->flags & SURVEY_UNSEAL) ||
	    strv_has(&walk->survey->left_sealed, path) ||
	    fstatat(dir, name, &st, AT_SYMLINK_NOFOLLOW) < 0 ||
	    fchmodat(dir, name, (st.st_mode & 07777) | S_IRUSR | S_IXUSR, AT_SYMLINK_NOFOLLOW) < 0)
		return stream;
	return tree_open(dir, through);
}

/* Mark what is in the folder, and add the subfolders to look into. False if it had any mark. */
static bool list(const struct walk *walk, DIR *stream, const char *path, struct buf *subfolders)
{
	const char *folder = path_name(path);
	bool filled = false, plain = true;

	for (struct dirent *entry; (entry = tree_next(stream));) {
		const char *name = entry->d_name;
		const struct mark_rule *rule =
			rules_match(walk->rules, folder, name, entry->d_type);

		filled |= rule != &rule_git;
		plain &= !rule && !str_eq(name, "HEAD");
		if (rule) {
			autofree char *child = path_join(path, name);

			push(walk->survey, child, rule, entry->d_type);
		} else if (entry->d_type == DT_DIR) {
			buf_addf(subfolders, "%s/", name);
		} else if (str_eq(name, "HEAD")) {
			note_bare_repository(walk, dirfd(stream), path);
		}
	}
	if (filled && (walk->flags & SURVEY_FOLDERS))
		strv_add(&walk->survey->filled, path);
	return plain;
}

static void visit(const struct walk *walk, int dir, const char *name, const char *path, int depth);

static void descend(const struct walk *walk, int dir, const char *path, const char *subfolders,
		    int depth)
{
	for (const char *end; (end = strchr(subfolders, '/')); subfolders = end + 1) {
		autofree char *name = xstrndup(subfolders, (size_t)(end - subfolders));
		autofree char *child = path_join(path, name);

		if (depth == DEPTH_MAX || strlen(child) > PATH_LEN_MAX)
			push(walk->survey, child, &rule_sealed, DT_DIR);
		else
			visit(walk, dir, name, child, depth + 1);
	}
}

static void visit(const struct walk *walk, int dir, const char *name, const char *path, int depth)
{
	struct memo *memo = &walk->survey->memo;
	struct stat st;
	bool may_recall = walk->survey->memo_path && !(walk->flags & SURVEY_FOLDERS) &&
			  fstatat(dir, name, &st, AT_SYMLINK_NOFOLLOW) == 0;
	const char *known = may_recall ? memo_recall(memo, name, &st) : NULL;

	if (known && !*known)
		return;
	autoclosedir DIR *stream = enter(walk, dir, name, path);
	autoclear(buf) found = { 0 };

	if (!stream) {
		if (errno != ENOENT)
			push(walk->survey, path, &rule_sealed, DT_DIR);
		return;
	}
	if (!known && list(walk, stream, path, &found) && may_recall)
		memo_note(memo, name, &st, buf_str(&found));
	descend(walk, dirfd(stream), path, known ? known : buf_str(&found), depth);
}

static int by_path(const void *a, const void *b)
{
	return strcmp(((const struct mark *)a)->path, ((const struct mark *)b)->path);
}

int survey_take(struct survey *survey, const char *root, const struct rules *rules, unsigned flags,
		struct error *err)
{
	struct walk walk = { survey, rules, flags };
	autoclear(buf) subfolders = { 0 };
	autofree char *above = path_parent(root);
	autoclose int dir = file_open_exact(above, O_PATH | O_DIRECTORY, NULL);
	autoclosedir DIR *stream = dir < 0 ? NULL : enter(&walk, dir, path_name(root), "");

	if (!stream && !(errno == ENOENT && (flags & SURVEY_MAY_BE_ABSENT)))
		return error_errno(err, "cannot look through %s", root);
	survey->root = xstrdup(root);
	if (!stream)
		return 0;
	if (survey->memo_path)
		memo_load(&survey->memo, survey->memo_path);
	list(&walk, stream, "", &subfolders);
	descend(&walk, dirfd(stream), "", buf_str(&subfolders), 0);
	if (survey->count)
		qsort(survey->marks, survey->count, sizeof(*survey->marks), by_path);
	return 0;
}

void survey_add(struct survey *survey, const struct mark *mark)
{
	if (survey_find(survey, mark->path))
		return;
	struct mark *at = array_push(survey->marks, survey->count);

	for (; at > survey->marks && by_path(at - 1, mark) > 0; at--)
		*at = at[-1];
	*at = *mark;
	at->path = xstrdup(mark->path);
}

struct mark *survey_find(const struct survey *survey, const char *path)
{
	const struct mark key = { .path = (char *)path };

	return survey->count ? bsearch(&key, survey->marks, survey->count, sizeof(key), by_path)
			     : NULL;
}

const struct mark *survey_covering(const struct survey *survey, const char *path)
{
	autofree char *part = xstrdup(path);

	for (;;) {
		const struct mark *mark = survey_find(survey, part);
		char *slash = strrchr(part, '/');

		if (mark || !slash)
			return mark;
		*slash = '\0';
	}
}

void survey_clear(struct survey *survey)
{
	array_each(mark, survey->marks, survey->count)
		free(mark->path);
	free(survey->marks);
	free(survey->root);
	free(survey->memo_path);
	memo_clear(&survey->memo);
	strv_clear(&survey->filled);
	strv_clear(&survey->left_sealed);
	*survey = (struct survey){ 0 };
}
