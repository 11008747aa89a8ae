/* The keys of a settings file that matter, read so that no spelling of one goes unseen. Pure. */
#pragma once

#include "lib/base/buf.h"
#include "lib/project/layout.h"

/*
 * Read any file of "KEY=VALUE" or "KEY VALUE" lines. Each key's value is all of its lines, with
 * the sections that they stand in, so a change in what a tool would make of them shows.
 */
cJSON *settings_parse_lines(const char *text, size_t len, struct error *err);

/*
 * Add to @keys each of @rule's keys that has a value in @after and had another or none in @before.
 * False when @after cannot be read, and so may hold anything.
 */
bool settings_new_keys(const struct mark_rule *rule, const struct buf *before,
		       const struct buf *after, struct strv *keys);
