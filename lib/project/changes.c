#include "lib/project/changes.h"

#include <sys/stat.h>

#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "lib/project/guarded_keys.h"

#define KEYS_SHOWN 6

static const struct baseline_file *present(const struct baseline *baseline, const char *path)
{
	const struct baseline_file *file = baseline_find(baseline, path);

	return file && file->mode ? file : NULL;
}

static bool is_inner(const struct baseline_file *file)
{
	return file->path[file->mark_len];
}

static bool has_marked_folder(const struct baseline *baseline, const struct baseline_file *file)
{
	autofree char *path = xstrndup(file->path, file->mark_len);
	const struct baseline_file *folder = present(baseline, path);

	return folder && S_ISDIR(folder->mode);
}

static bool same_bytes(const struct baseline_file *a, const struct baseline_file *b)
{
	return a->whole == b->whole && a->bytes.len == b->bytes.len &&
	       memcmp(buf_str(&a->bytes), buf_str(&b->bytes), a->bytes.len) == 0;
}

static bool same(const struct baseline_file *a, const struct baseline_file *b)
{
	mode_t bits = S_ISREG(a->mode) ? S_IFMT | S_IXUSR : S_IFMT;

	return (a->mode & bits) == (b->mode & bits) && same_bytes(a, b);
}

/* Whether a folder above @path was new or empty. ".github" and its like are no such folder. */
static bool in_fresh_folder(const struct baseline *before, const char *path)
{
	for (const char *end = path; end; end = strchr(end + 1, '/')) {
		autofree char *folder = xstrndup(path, (size_t)(end - path));

		if (*path_name(folder) == '.')
			return false;
		if (!strv_has(&before->filled, folder))
			return true;
	}
	return false;
}

static bool is_free(const struct baseline *before, const struct baseline_file *file, bool is_new)
{
	if (file->rule->kind == MARK_POLICY)
		return false;
	strv_each(granted, &before->granted)
		if (path_within(file->path, granted))
			return true;
	return is_new && (before->flags & BASELINE_SCAFFOLDS) &&
	       in_fresh_folder(before, file->path);
}

/* Whether the change touches one of its rule's keys, or may. */
static bool judge_keys(struct change *change)
{
	const struct baseline_file *before = change->before, *after = change->after;
	const struct buf nothing = { 0 };
	bool had_text = before && S_ISREG(before->mode) && before->whole;
	autoclear(strv) keys = { 0 };
	const struct mark_rule *rule = (after ?: before)->rule;
	const struct buf *was = had_text ? &before->bytes : &nothing;
	const struct buf *is = after ? &after->bytes : &nothing;

	if (!after && rule->kind == MARK_NOTED)
		return false;
	if ((after && !(S_ISREG(after->mode) && after->whole)) ||
	    !settings_new_keys(rule, was, is, &keys))
		return true;
	/* Without its registry, a scope falls to the default one. */
	if ((change->lost = !keys.len))
		settings_new_keys(rule, is, was, &keys);
	if (keys.len > KEYS_SHOWN) {
		size_t more = keys.len - KEYS_SHOWN;

		while (keys.len > KEYS_SHOWN)
			strv_remove(&keys, keys.len - 1);
		strv_addf(&keys, "%zu more", more);
	}
	change->keys = keys.len ? strv_join(&keys, ", ") : NULL;
	return keys.len;
}

/* Whether the change counts at all. */
static bool judge(struct change *change, const struct baseline_file *file, unsigned flags)
{
	enum mark_kind kind = file->rule->kind;
	bool writable = flags & BASELINE_WRITABLE;

	if (kind == MARK_SECRET)
		return change->before && writable;
	if (kind == MARK_SETTINGS || kind == MARK_NOTED) {
		change->undo = kind == MARK_SETTINGS && !(flags & BASELINE_SETS_UP);
		if (change->undo || (kind == MARK_NOTED && file->rule->parse))
			return judge_keys(change);
		return kind == MARK_NOTED;
	}
	if (kind == MARK_PLUGIN && (flags & BASELINE_SETS_UP))
		return false;
	if (kind == MARK_SEALED && !change->after)
		return false;
	/* A mount held it, until something outside put another file in its place. */
	if (change->before && !writable)
		return change->after && change->after->inode != change->before->inode;
	/* Nothing can bring back a repository from its settings alone. */
	change->undo = change->after || kind != MARK_GIT || is_inner(file) || !S_ISDIR(file->mode);
	return true;
}

static void consider(struct changes *changes, const struct baseline *baseline,
		     const struct baseline_file *before, const struct baseline_file *after)
{
	const struct baseline_file *file = before ? before : after;
	struct change change = { file->path, .before = before, .after = after };

	if (!is_free(baseline, file, !before) && judge(&change, file, baseline->flags))
		*array_push(changes->items, changes->len) = change;
}

void changes_find(struct changes *changes, const struct baseline *before,
		  const struct baseline *after)
{
	array_each(file, after->files, after->count) {
		const struct baseline_file *was = present(before, file->path);

		if (file->mode && !(was && same(was, file)) &&
		    (!is_inner(file) || has_marked_folder(before, file)))
			consider(changes, before, was, file);
	}
	array_each(file, before->files, before->count) {
		if (file->mode && !present(after, file->path) &&
		    (file->rule != &rule_git || !is_inner(file) || has_marked_folder(after, file)))
			consider(changes, before, file, NULL);
	}
}

void changes_clear(struct changes *changes)
{
	array_each(change, changes->items, changes->len)
		free(change->keys);
	free(changes->items);
	*changes = (struct changes){ 0 };
}
