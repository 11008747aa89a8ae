/* Paths as text: nothing here touches the disk. The caller frees each "char *" result. */
#pragma once

#include "lib/base/defs.h"

char *path_join(const char *dir, const char *name);

/* @path against the absolute @base, with ".", ".." and doubled slashes taken out. */
char *path_absolute(const char *base, const char *path);

/* The same, with a leading "~" read as @home. */
char *path_expand(const char *home, const char *base, const char *path);

/* @path with @home written as "~", for messages. */
char *path_abbreviate(const char *home, const char *path);

/* The folder that holds the absolute @path. That of "/" is "/". */
char *path_parent(const char *path);

/* Cut the absolute @path to its parent, in place. False, with no change, at "/". */
bool path_up(char *path);

const char *path_name(const char *path);

/* The part of @path below @dir: "" for @dir itself, NULL for a path elsewhere or a NULL @dir. */
const char *path_below(const char *path, const char *dir);

/* Whether @path is @dir or lies below it. */
bool path_within(const char *path, const char *dir);
