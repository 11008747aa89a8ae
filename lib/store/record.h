/*
 * Stored JSON objects. Each names its format and its owner, which is usually a project's root.
 * Those in the state are kept as KIND/NAME.json, where NAME is made from the owner.
 */
#pragma once

#include "lib/base/json.h"

/* A readable file name for @owner. Two owners can share one, so compare the stored owner too. */
char *record_name(const char *owner);

cJSON *record_new(const char *owner);

/* NULL on failure, with err->code ENOENT for a missing file and EBADMSG for a damaged one. */
cJSON *record_load(int dir, const char *path, struct error *err);
MUST_CHECK int record_store(int dir, const char *path, const cJSON *record, struct error *err);

bool record_belongs_to(const cJSON *record, const char *owner);

char *record_path(const char *kind, const char *owner);

/* The record of @kind for @owner, which is empty if none is stored. NULL, status 78, on failure. */
cJSON *record_read(const char *kind, const char *owner, struct error *err);

/* A change under way. Other writers of the kind wait until it is cleared. */
struct record_edit {
	cJSON *record;
	char *path;
	int lock; /* Open while @path is set. */
};

MUST_CHECK int record_edit_begin(struct record_edit *edit, const char *kind, const char *owner,
				 struct error *err);

/* Replace the member @key with @value, which the record takes. NULL removes it. */
void record_edit_set(struct record_edit *edit, const char *key, cJSON *value);

/* Store the change in one step. On failure the old record stands. */
MUST_CHECK int record_edit_commit(struct record_edit *edit, struct error *err);
void record_edit_clear(struct record_edit *edit);
