/* Settings in the JSON form of the Go program of the same name: objects stand for sections. */
#include "lib/base/json.h"
#include "lib/base/mem.h"
#include "lib/base/str.h"
#include "lib/policy/policy_file.h"

/* Its keys, and whole sections, that have no counterpart here. */
static const char *const foreign_keys[] = {
	"$schema",
	"environment",
	"fail_closed",
	"install_scripts",
	"isolation.enabled",
	"isolation.filesystem.mode",
	"isolation.filesystem.provider",
	"isolation.network.default_allow",
	"isolation.network.prompt_unknown",
	"isolation.provider",
	"isolation.runtime",
	"prompts",
	"release_age.enabled",
	"runtime",
	"typosquatting.max_distance",
	NULL,
};

/* cJSON keeps no positions, so the text is followed alongside the tree, a key at a time. */
struct json_reader {
	struct policy_file *source;
	const char *at;
	unsigned line;
	struct error *err;
};

/* In sound JSON, each colon outside a string follows a key. */
static void pass_key(struct json_reader *reader)
{
	for (bool quoted = false; *reader->at;) {
		char c = *reader->at++;

		if (c == '\n')
			reader->line++;
		else if (c == '"')
			quoted = !quoted;
		else if (c == '\\' && *reader->at)
			reader->at++;
		else if (c == ':' && !quoted)
			return;
	}
}

/* NOLINTNEXTLINE(misc-no-recursion): cJSON bounds the depth. */
static void pass_children(struct json_reader *reader, const cJSON *value)
{
	const cJSON *child;

	cJSON_ArrayForEach(child, value) {
		if (cJSON_IsObject(value))
			pass_key(reader);
		pass_children(reader, child);
	}
}

static int read_item(struct json_reader *reader, const struct policy_key *key, const cJSON *item)
{
	if (cJSON_IsArray(item) || cJSON_IsObject(item))
		return error_set(reader->err, "%s takes %s", key->name,
				 key->type == KEY_LIST ? "a list of strings" : "one value");

	autofree char *printed = cJSON_IsString(item) ? NULL : cJSON_PrintUnformatted(item);
	const char *text = printed ? printed : cJSON_GetStringValue(item);

	/* Go writes a key that is not set as null or "". */
	if (cJSON_IsNull(item) || !*text)
		return 0;
	return policy_file_add(reader->source, key, &(struct grantee){ 0 }, text, reader->line,
			       reader->err);
}

static int read_value(struct json_reader *reader, const char *name, const cJSON *value)
{
	if (str_eq(name, "isolation.filesystem.allow_read_exec"))
		name = "isolation.filesystem.allow_read";

	const struct policy_key *key = policy_file_key(name, reader->err);
	const cJSON *item;

	if (!key)
		return -1;
	if (key->type != KEY_LIST || !cJSON_IsArray(value))
		return read_item(reader, key, value);
	cJSON_ArrayForEach(item, value)
		if (read_item(reader, key, item) < 0)
			return -1;
	return 0;
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than the sections are. */
static int read_section(struct json_reader *reader, const char *section, const cJSON *object)
{
	const cJSON *member;

	if (!cJSON_IsObject(object) && !cJSON_IsNull(object))
		return error_set(reader->err, "%s must be an object",
				 *section ? section : "the file");
	cJSON_ArrayForEach(member, object) {
		autofree char *name = str_lower(
			xasprintf("%s%s%s", section, *section ? "." : "", member->string));

		pass_key(reader);
		if (str_in(name, foreign_keys)) {
			strv_add_new(&reader->source->foreign, name);
			pass_children(reader, member);
		} else if ((policy_file_is_section(name) ? read_section(reader, name, member)
							 : read_value(reader, name, member)) < 0) {
			return -1;
		}
	}
	return 0;
}

int policy_file_parse_json(struct policy_file *source, const char *text, unsigned *line,
			   struct error *err)
{
	struct json_reader reader = { .source = source, .at = text, .line = 1, .err = err };
	struct error syntax = { 0 };
	autojson cJSON *json = json_parse(text, strlen(text), &syntax);

	if (!json) {
		const char *number = str_after(syntax.text, "line ");

		*line = number ? (unsigned)strtoul(number, NULL, 10) : 1;
		return error_set(err, "not valid JSON (it allows no comment or trailing comma)");
	}

	int result = read_section(&reader, "", json);

	*line = reader.line;
	return result;
}
