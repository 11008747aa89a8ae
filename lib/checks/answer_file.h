/*
 * The file that keeps OSV's answers for every project. It has a line for each package or advisory:
 * first a sorted part, which is searched in place, and then a short tail to which runs append.
 * So a run reads the lines that it asks for, and the tail. A later line takes precedence, and one
 * that was cut short does not count. It is a cache: a failure only loses time.
 */
#pragma once

#include <time.h>

#include "lib/base/buf.h"

#define ANSWER_END " ;" /* Ends a package's line. An advisory's line is a JSON object. */

/* The zero value is an empty file. */
struct answer_file {
	char *map;
	size_t size;
	time_t modified;
	size_t sorted_start, sorted_end;
	struct keyed_line *tail; /* By key. */
	size_t tail_count;
};

/* Open @path in place of what @file held. A long tail is sorted in first. */
void answer_file_open(struct answer_file *file, const char *path);

/* The latest line for @key, a package's key or an advisory's id; or NULL. The caller frees it. */
char *answer_file_find(const struct answer_file *file, const char *key);

void answer_file_append(const char *path, const struct buf *lines);
void answer_file_clear(struct answer_file *file);
