#include "lib/store/record.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>

#include "lib/base/dirs.h"
#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "lib/store/state.h"

#define RECORD_FORMAT 1
#define RECORD_MAX_BYTES (16 << 20)

char *record_name(const char *owner)
{
	autofree char *label = xstrndup(path_name(owner), strnlen(path_name(owner), 24));

	for (char *c = label; *c; c++)
		if (!isalnum((unsigned char)*c))
			*c = '_';
	return xasprintf("%s-%016" PRIx64, label, str_hash(owner));
}

/* A path need not be UTF-8, and JSON must be: so odd bytes, and "%", are stored as %XX. */
static char *encode_owner(const char *owner)
{
	autoclear(buf) text = { 0 };

	for (const unsigned char *c = (const unsigned char *)owner; *c; c++) {
		if (*c < ' ' || *c > '~' || *c == '%')
			buf_addf(&text, "%%%02X", *c);
		else
			buf_add_char(&text, (char)*c);
	}
	return buf_take(&text);
}

cJSON *record_new(const char *owner)
{
	autofree char *encoded = encode_owner(owner);
	cJSON *record = cJSON_CreateObject();

	cJSON_AddNumberToObject(record, "format", RECORD_FORMAT);
	cJSON_AddStringToObject(record, "owner", encoded);
	return record;
}

bool record_belongs_to(const cJSON *record, const char *owner)
{
	autofree char *encoded = encode_owner(owner);

	return str_eq(json_string(record, "owner"), encoded);
}

cJSON *record_load(int dir, const char *path, struct error *err)
{
	autoclear(buf) text = { 0 };

	if (file_read(dir, path, RECORD_MAX_BYTES, &text, err) < 0)
		return NULL;

	autojson cJSON *record = json_parse(buf_str(&text), text.len, NULL);
	double format = json_number(record, "format", 0);

	if (format > RECORD_FORMAT) {
		error_set(err, "%s was written by a newer nvx (format %g); upgrade nvx", path,
			  format);
		return NULL;
	}
	if (format != RECORD_FORMAT || !json_string(record, "owner")) {
		error_set(err, "%s is damaged; mend or remove it", path);
		err->code = EBADMSG;
		return NULL;
	}
	return take_ptr(&record);
}

int record_store(int dir, const char *path, const cJSON *record, struct error *err)
{
	autofree char *text = json_line(record);

	return file_replace(dir, path, text, strlen(text), 0600, err);
}

char *record_path(const char *kind, const char *owner)
{
	autofree char *name = record_name(owner);

	return xasprintf("%s/%s/%s.json", dirs_state(), kind, name);
}

cJSON *record_read(const char *kind, const char *owner, struct error *err)
{
	autofree char *path = record_path(kind, owner);
	autojson cJSON *record = record_load(AT_FDCWD, path, err);

	if (!record && (err->code == ENOENT || err->code == ENOTDIR))
		return record_new(owner);
	if (record && record_belongs_to(record, owner))
		return take_ptr(&record);
	if (record)
		error_set(err, "%s belongs to %s, not to %s", path, json_string(record, "owner"),
			  owner);
	error_default(err, STATUS_BAD_CONFIG);
	return NULL;
}

int record_edit_begin(struct record_edit *edit, const char *kind, const char *owner,
		      struct error *err)
{
	edit->lock = state_lock(kind, err);
	if (edit->lock < 0)
		return error_wrap(err, "nothing was changed");
	edit->path = record_path(kind, owner);
	edit->record = record_read(kind, owner, err);
	return edit->record ? 0 : -1;
}

void record_edit_set(struct record_edit *edit, const char *key, cJSON *value)
{
	cJSON_DeleteItemFromObjectCaseSensitive(edit->record, key);
	if (value)
		cJSON_AddItemToObject(edit->record, key, value);
}

int record_edit_commit(struct record_edit *edit, struct error *err)
{
	/* With only its format and owner left it goes, which a full disk allows too. */
	if (cJSON_GetArraySize(edit->record) == 2) {
		if (unlink(edit->path) < 0 && errno != ENOENT)
			return error_errno(err, "nothing was changed: remove %s", edit->path);
		return 0;
	}
	if (record_store(AT_FDCWD, edit->path, edit->record, err) < 0)
		return error_wrap(err, "nothing was changed");

	/* An empty record after a power cut would stop every command. */
	autoclose int stored = open(edit->path, O_RDONLY | O_CLOEXEC);

	return stored < 0 || fsync(stored) < 0 ? error_errno(err, "save %s", edit->path) : 0;
}

void record_edit_clear(struct record_edit *edit)
{
	if (edit->path)
		close(edit->lock);
	cJSON_Delete(edit->record);
	free(edit->path);
	*edit = (struct record_edit){ 0 };
}
