#include "lib/project/dir_cache.h"

#include <string.h>
#include <time.h>

#include "lib/base/file.h"
#include "lib/base/mem.h"

#define STORED_MAX ((size_t)256 << 20)
#define NEWS_MIN 200

/* A folder changed this lately could change again within one step of the file system's clock. */
#define STABLE_SECONDS 3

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

void dir_cache_load(struct dir_cache *dir_cache, const char *path)
{
	struct buf *stored = &dir_cache->stored;

	/* It ends in an empty entry, so that one that was cut short shows. */
	if (file_read(AT_FDCWD, path, STORED_MAX, stored, NULL) < 0 || stored->len < 2 ||
	    stored->data[stored->len - 1] || stored->data[stored->len - 2])
		return;
	for (const char *at = stored->data; *at; at += strlen(at) + 1)
		*array_push(dir_cache->known, dir_cache->count) = at;
}

const char *dir_cache_recall(struct dir_cache *dir_cache, const char *name, const struct stat *st)
{
	autofree char *key = dir_cache->count ? key_of(name, st) : NULL;
	const char **entry =
		key ? bsearch(key, dir_cache->known, dir_cache->count, sizeof(*entry), by_key)
		    : NULL;

	if (!entry)
		return NULL;
	strv_add(&dir_cache->seen, *entry);
	return *entry + strlen(key);
}

void dir_cache_note(struct dir_cache *dir_cache, const char *name, const struct stat *st,
		    const char *subfolders)
{
	if (st->st_ctime > time(NULL) - STABLE_SECONDS)
		return;
	autofree char *key = key_of(name, st);

	strv_addf(&dir_cache->seen, "%s%s", key, subfolders);
	dir_cache->news++;
}

void dir_cache_store(struct dir_cache *dir_cache, const char *path)
{
	autoclear(buf) out = { 0 };

	if (dir_cache->news < NEWS_MIN)
		return;
	strv_sort(&dir_cache->seen);
	strv_each(entry, &dir_cache->seen)
		buf_add(&out, entry, strlen(entry) + 1);
	buf_add_char(&out, '\0');
	if (file_replace(AT_FDCWD, path, out.data, out.len, 0600, NULL) < 0)
		unlink(path);
}

void dir_cache_clear(struct dir_cache *dir_cache)
{
	buf_clear(&dir_cache->stored);
	free(dir_cache->known);
	strv_clear(&dir_cache->seen);
	*dir_cache = (struct dir_cache){ 0 };
}
