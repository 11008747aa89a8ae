#include "lib/store/approvals.h"

#include "lib/base/str.h"
#include "lib/store/record.h"

#define KIND "trust"

static char *hex(const struct buf *bytes)
{
	static const char digits[] = "0123456789abcdef";
	autoclear(buf) text = { 0 };

	for (size_t i = 0; i < bytes->len; i++) {
		buf_add_char(&text, digits[(unsigned char)bytes->data[i] >> 4]);
		buf_add_char(&text, digits[bytes->data[i] & 15]);
	}
	return buf_take(&text);
}

int approvals_claims(const char *root, struct strv *claims, struct error *err)
{
	autojson cJSON *record = record_read(KIND, root, err);

	if (!record)
		return -1;
	json_strings(record, "claims", claims);
	return 0;
}

int approvals_set_claims(const char *root, const struct strv *claims, struct error *err)
{
	autoclear(record_edit) edit = { 0 };

	if (record_edit_begin(&edit, KIND, root, err) < 0)
		return -1;
	record_edit_set(&edit, "claims", NULL);
	if (claims->len)
		json_add_strings(edit.record, "claims", claims);
	return record_edit_commit(&edit, err);
}

int approvals_file(const char *path, const struct buf *bytes, struct error *err)
{
	autojson cJSON *record = record_read(KIND, path, err);

	if (!record)
		return -1;

	const char *approved = json_string(record, "bytes");

	if (!approved)
		return 0;

	autofree char *current = hex(bytes);

	return str_eq(approved, current);
}

int approvals_set_file(const char *path, const struct buf *bytes, struct error *err)
{
	autoclear(record_edit) edit = { 0 };
	autofree char *approved = bytes ? hex(bytes) : NULL;

	if (record_edit_begin(&edit, KIND, path, err) < 0)
		return -1;
	record_edit_set(&edit, "bytes", approved ? cJSON_CreateString(approved) : NULL);
	return record_edit_commit(&edit, err);
}
