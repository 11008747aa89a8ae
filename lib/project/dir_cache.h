/*
 * The folders in which a inventory found nothing, with their subfolders. Any change to a folder's
 * entries changes its ctime, which no program can set; so an unchanged one need not be listed.
 */
#pragma once

#include <sys/stat.h>

#include "lib/base/buf.h"
#include "lib/base/strv.h"

struct dir_cache {
	struct buf stored;
	const char **known; /* Sorted, in @stored. */
	size_t count;
	struct strv seen; /* What to store next. */
	size_t news;
};

/* Read the file @path. One that is absent or damaged reads as empty. */
void dir_cache_load(struct dir_cache *dir_cache, const char *path);

/* The subfolders, joined by "/", of the folder @name with @st; NULL if it must be listed. */
const char *dir_cache_recall(struct dir_cache *dir_cache, const char *name, const struct stat *st);

/* Note such a folder. @st is from before it was listed. */
void dir_cache_note(struct dir_cache *dir_cache, const char *name, const struct stat *st,
		    const char *subfolders);

/* Store what was recalled and noted, if that saves enough. A failure costs only time. */
void dir_cache_store(struct dir_cache *dir_cache, const char *path);

void dir_cache_clear(struct dir_cache *dir_cache);
