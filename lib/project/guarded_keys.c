#include "lib/project/guarded_keys.h"

#include <ctype.h>

#include "lib/base/mem.h"
#include "lib/base/str.h"

#define LINES_MAX 4096
#define LEVELS_MAX 3

/* Tools strip more kinds of space than C does, so whatever is not ASCII counts as one. */
static bool is_blank(char c)
{
	return (unsigned char)c <= ' ' || (unsigned char)c > '~';
}

static void add_line(cJSON *tree, const char *section, const char *line)
{
	autoclear(buf) key = { 0 };

	for (const char *at = line; *at && !strchr("=;#[", *at); at++) {
		if (is_blank(*at) && key.len)
			break;
		if (!is_blank(*at) && !strchr("\"'", *at))
			buf_add_char(&key, *at);
	}
	cJSON *lines = json_get(tree, buf_str(&key));
	autofree char *placed = xasprintf("%.64s%s", section, line);

	if (!lines)
		lines = cJSON_AddArrayToObject(tree, buf_str(&key));
	cJSON_AddItemToArray(lines, cJSON_CreateString(placed));
}

cJSON *settings_parse_lines(const char *text, size_t len, struct error *err)
{
	autofree char *copy = xstrndup(text, len);
	autoclear(strv) lines = { 0 };
	const char *section = "";

	strv_split(&lines, copy, "\r\n");
	if (lines.len > LINES_MAX) {
		error_set(err, "more than %d lines", LINES_MAX);
		return NULL;
	}
	cJSON *tree = cJSON_CreateObject();

	strv_each(line, &lines) {
		const char *start = line;

		while (*start && is_blank(*start))
			start++;
		if (*start == '[')
			section = line;
		else if (*start && !strchr(";#", *start))
			add_line(tree, section, start);
	}
	return tree;
}

/* Tools differ over NULs and UTF-16, so such a file counts as unreadable. */
static cJSON *parse(const struct mark_rule *rule, const struct buf *text)
{
	const char *bytes = buf_str(text);

	if (strlen(bytes) != text->len || (unsigned char)*bytes >= 0xfe)
		return NULL;
	autojson cJSON *tree =
		text->len ? rule->parse(bytes, text->len, NULL) : cJSON_CreateObject();

	return cJSON_IsObject(tree) ? take_ptr(&tree) : NULL;
}

static bool matters(const struct mark_rule *rule, const char *path)
{
	autoclear(buf) plain = { 0 };

	for (const char *at = path; *at; at++)
		if (!strchr("-_", *at))
			buf_add_char(&plain, (char)tolower((unsigned char)*at));
	return str_matches(buf_str(&plain), rule->keys);
}

/* An escape or a variable could spell any key. */
static bool is_disguised(const struct mark_rule *rule, const char *key, int level)
{
	return rule->kind == MARK_SETTINGS && level == 1 &&
	       (strchr(key, '\\') || strstr(key, "${"));
}

struct key_comparison {
	const struct mark_rule *rule;
	struct strv *keys;
};

static bool same_value(const cJSON *before, const cJSON *after)
{
	autofree char *was = before ? json_line(before) : NULL;
	autofree char *is = json_line(after);

	return str_eq(was, is);
}

static void compare(const struct key_comparison *c, const cJSON *before, const cJSON *after,
		    const char *prefix, int level)
{
	size_t seen = 0;

	for (const cJSON *item = after->child; item; item = item->next) {
		autofree char *path = xasprintf("%s%s%s", prefix, *prefix ? "." : "", item->string);
		bool counts = matters(c->rule, path) || is_disguised(c->rule, item->string, level);

		if (!counts && !(cJSON_IsObject(item) && level < LEVELS_MAX))
			continue;
		/* Each look-up is linear, so past this many the rest just count as new. */
		const cJSON *old = ++seen > LINES_MAX ? NULL : json_get(before, item->string);

		if (!counts)
			compare(c, old, item, path, level + 1);
		else if (!same_value(old, item))
			strv_take(c->keys, take_ptr(&path));
	}
}

bool settings_new_keys(const struct mark_rule *rule, const struct buf *before,
		       const struct buf *after, struct strv *keys)
{
	autojson cJSON *was = parse(rule, before);
	autojson cJSON *is = parse(rule, after);

	if (is)
		compare(&(struct key_comparison){ rule, keys }, was, is, "", 1);
	return is;
}
