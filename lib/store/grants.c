#include "lib/store/grants.h"

#include "lib/base/mem.h"
#include "lib/base/str.h"

#define KIND "grants"

static const char *owner(const char *root)
{
	return root ? root : "global";
}

static void add(struct grants *grants, const char *kind, const char *value, const char *tool,
		enum ecosystem ecosystem)
{
	*array_push(grants->items, grants->len) = (struct grant){
		.kind = xstrdup(kind),
		.value = xstrdup(value),
		.tool = xstrdup(tool),
		.ecosystem = ecosystem,
	};
}

static int decode(struct grants *grants, const char *root, const cJSON *record, struct error *err)
{
	const cJSON *list = json_get(record, "grants");
	const cJSON *item;

	cJSON_ArrayForEach(item, list) {
		const char *kind = json_string(item, "kind");
		const char *value = json_string(item, "value");
		const char *tool = json_string(item, "tool");
		enum ecosystem ecosystem = ecosystem_find(json_string(item, "ecosystem"));

		if (!kind || !value || (!ecosystem && json_get(item, "ecosystem")) ||
		    (!tool && json_get(item, "tool"))) {
			autofree char *path = record_path(KIND, owner(root));

			return error_exit(err, STATUS_BAD_CONFIG,
					  "%s is damaged; mend or remove it", path);
		}
		add(grants, kind, value, tool, ecosystem);
	}
	return 0;
}

int grants_read(struct grants *grants, const char *root, struct error *err)
{
	autojson cJSON *record = record_read(KIND, owner(root), err);

	return record ? decode(grants, root, record, err) : -1;
}

int grants_edit(struct grants *grants, const char *root, struct error *err)
{
	if (record_edit_begin(&grants->edit, KIND, owner(root), err) < 0)
		return -1;
	return decode(grants, root, grants->edit.record, err);
}

cJSON *grant_encode(const struct grant *grant)
{
	cJSON *item = cJSON_CreateObject();

	cJSON_AddStringToObject(item, "kind", grant->kind);
	cJSON_AddStringToObject(item, "value", grant->value);
	if (grant->tool)
		cJSON_AddStringToObject(item, "tool", grant->tool);
	if (grant->ecosystem)
		cJSON_AddStringToObject(item, "ecosystem", ecosystem_row(grant->ecosystem)->name);
	return item;
}

int grants_commit(struct grants *grants, struct error *err)
{
	cJSON *list = grants->len ? cJSON_CreateArray() : NULL;

	array_each(grant, grants->items, grants->len)
		cJSON_AddItemToArray(list, grant_encode(grant));
	record_edit_set(&grants->edit, "grants", list);
	return record_edit_commit(&grants->edit, err);
}

void grants_add(struct grants *grants, const struct grant *grant)
{
	add(grants, grant->kind, grant->value, grant->tool, grant->ecosystem);
}

void grants_remove(struct grants *grants, size_t index)
{
	struct grant *grant = &grants->items[index];

	free(grant->kind);
	free(grant->value);
	free(grant->tool);
	grants->len--;
	memmove(grant, grant + 1, (grants->len - index) * sizeof(*grant));
}

void grants_clear(struct grants *grants)
{
	while (grants->len)
		grants_remove(grants, grants->len - 1);
	free(take_ptr(&grants->items));
	record_edit_clear(&grants->edit);
}

bool grant_is_for(const struct grant *grant, const char *tool, enum ecosystem ecosystem)
{
	if (!grant->tool || !tool)
		return false;
	if (grant->ecosystem && ecosystem && grant->ecosystem != ecosystem)
		return false;

	const struct ecosystem_row *row = ecosystem_row(ecosystem ?: grant->ecosystem);
	autofree char *granted = row->fold(grant->tool);
	autofree char *asked = row->fold(tool);

	return str_eq(granted, asked);
}

static bool bind_all(struct grants *grants, const char *tool, enum ecosystem ecosystem)
{
	bool changed = false;

	array_each(grant, grants->items, grants->len) {
		if (!grant->ecosystem && grant_is_for(grant, tool, ecosystem)) {
			grant->ecosystem = ecosystem;
			changed = true;
		}
	}
	return changed;
}

int grants_bind(const char *root, const char *tool, enum ecosystem ecosystem, struct error *err)
{
	autoclear(grants) grants = { 0 };

	if (grants_read(&grants, root, err) < 0)
		return -1;
	if (!bind_all(&grants, tool, ecosystem))
		return 0;
	grants_clear(&grants);
	if (grants_edit(&grants, root, err) < 0)
		return -1;
	bind_all(&grants, tool, ecosystem);
	return grants_commit(&grants, err);
}
