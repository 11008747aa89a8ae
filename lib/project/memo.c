#include "lib/project/memo.h"

#include <string.h>
#include <time.h>

#include "lib/base/file.h"
#include "lib/base/mem.h"

#define STORED_MAX ((size_t)256 << 20)
#define NEWS_MIN 200

/* A folder changed this lately could change again within one step of the file system's clock. */
#define SETTLED_SECONDS 3

/* An entry is its key, and then the subfolders. */
static char *key_of(const char *name, const struct stat *st)
{
	return xasprintf("%jx.%jx.%jx.%lx.%s/", (uintmax_t)st->st_ino, (uintmax_t)st->st_dev,
			 (uintmax_t)st->st_ctime, st->st_ctim.tv_nsec, name);
}

static int by_key(const void *key, const void *entry)
{
	return strncmp(key, *(const char *const *)entry, strlen(key));
}

void memo_load(struct memo *memo, const char *path)
{
	struct buf *stored = &memo->stored;

	/* It ends in an empty entry, so that one that was cut short shows. */
	if (file_read(AT_FDCWD, path, STORED_MAX, stored, NULL) < 0 || stored->len < 2 ||
	    stored->data[stored->len - 1] || stored->data[stored->len - 2])
		return;
	for (const char *at = stored->data; *at; at += strlen(at) + 1)
		*array_push(memo->known, memo->count) = at;
}

const char *memo_recall(struct memo *memo, const char *name, const struct stat *st)
{
	autofree char *key = memo->count ? key_of(name, st) : NULL;
	const char **entry =
		key ? bsearch(key, memo->known, memo->count, sizeof(*entry), by_key) : NULL;

	if (!entry)
		return NULL;
	strv_add(&memo->seen, *entry);
	return *entry + strlen(key);
}

void memo_note(struct memo *memo, const char *name, const struct stat *st, const char *subfolders)
{
	if (st->st_ctime > time(NULL) - SETTLED_SECONDS)
		return;
	autofree char *key = key_of(name, st);

	strv_addf(&memo->seen, "%s%s", key, subfolders);
	memo->news++;
}

void memo_store(struct memo *memo, const char *path)
{
	autoclear(buf) out = { 0 };

	if (memo->news < NEWS_MIN)
		return;
	strv_sort(&memo->seen);
	strv_each(entry, &memo->seen)
		buf_add(&out, entry, strlen(entry) + 1);
	buf_add_char(&out, '\0');
	if (file_replace(AT_FDCWD, path, out.data, out.len, 0600, NULL) < 0)
		unlink(path);
}

void memo_clear(struct memo *memo)
{
	buf_clear(&memo->stored);
	free(memo->known);
	strv_clear(&memo->seen);
	*memo = (struct memo){ 0 };
}
