#include "shims/config/formats.h"

#include <ctype.h>

#include "lib/base/mem.h"
#include "lib/base/str.h"
#include "lib/base/toml.h"
#include "lib/base/yaml.h"

#define PLAIN_SCALAR "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789._+~-"

/* Whether JSON would read @text as something other than a string. */
static bool is_literal(const char *text)
{
	size_t digits = strspn(text, "0123456789");

	return str_in(text, WORDS("true", "false", "null", "0")) ||
	       (digits && !text[digits] && *text != '0');
}

static void print_quoted(const char *text, struct buf *out)
{
	buf_add_char(out, '"');
	for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
		if (*at < ' ' || *at == 0x7f)
			buf_addf(out, *at == '\n' ? "\\n" : "\\u%04x", *at);
		else
			buf_addf(out, *at == '"' || *at == '\\' ? "\\%c" : "%c", *at);
	}
	buf_add_char(out, '"');
}

/* The word @text without its quotes, or else without a comment that starts with one of @marks. */
static char *unquote(char *text, const char *marks)
{
	size_t len = strlen(text = str_trim(text));
	struct buf out = { 0 };

	if (len >= 2 && strchr("\"'", *text) && text[len - 1] == *text) {
		autojson cJSON *value = json_parse(text, len, NULL);

		return xstrdup(cJSON_GetStringValue(value)) ?: xstrndup(text + 1, len - 2);
	}
	for (const char *at = text; *at && !strchr(marks, *at); at++) {
		at += *at == '\\' && at[1] && (at[1] == '\\' || strchr(marks, at[1]));
		buf_add_char(&out, *at);
	}
	autofree char *bare = buf_take(&out);

	/* What is left of a word that had quotes and then a comment has only the quotes. */
	return *marks && strchr("\"'", *text) ? unquote(bare, "") : xstrdup(str_trim(bare));
}

static void set(cJSON *table, const char *key, const char *value)
{
	autofree char *name = xstrndup(key, strlen(key) - (str_ends(key, "[]") ? 2 : 0));
	cJSON *list = json_get(table, name);

	if (str_eq(name, key)) {
		cJSON_AddStringToObject(table, key, value);
		return;
	}
	if (!cJSON_IsArray(list))
		list = cJSON_AddArrayToObject(table, name);
	cJSON_AddItemToArray(list, cJSON_CreateString(value));
}

/* Call @read for each line that is no comment. It returns the table for the lines that follow. */
static cJSON *parse_lines(const char *text, size_t len,
			  cJSON *(*read)(cJSON *top, cJSON *table, char *line), struct error *err)
{
	autofree char *copy = xstrndup(text, len);
	autojson cJSON *top = cJSON_CreateObject();
	cJSON *table = top;
	size_t count = 0;

	for (char *rest = copy, *line; (line = strsep(&rest, "\r\n"));) {
		if (strchr(";#", line[strspn(line, " \t")]))
			continue;
		if (++count > CONFIG_VALUES_MAX) {
			error_set(err, "more than %d settings", CONFIG_VALUES_MAX);
			return NULL;
		}
		table = read(top, table, line);
	}
	return take_ptr(&top);
}

static cJSON *read_npmrc_line(cJSON *top, cJSON *table, char *line)
{
	char *rest = str_trim(line);

	if (*rest == '[' && str_ends(rest, "]"))
		return cJSON_AddObjectToObject(top, rest);

	autofree char *key = unquote(strsep(&rest, "="), ";#");
	autofree char *value = rest ? unquote(rest, ";#") : xstrdup("true");

	set(table, key, value);
	return table;
}

static cJSON *parse_npmrc(const char *text, size_t len, struct error *err)
{
	return parse_lines(text, len, read_npmrc_line, err);
}

static void print_npmrc_word(const char *text, const char *special, struct buf *out)
{
	bool plain = true;

	for (const unsigned char *at = (const unsigned char *)text; *at; at++)
		plain &= *at > ' ' && !strchr(special, *at);
	if (plain)
		buf_add_str(out, text);
	else
		print_quoted(text, out);
}

static void print_npmrc_line(const char *key, const char *sign, const char *value, struct buf *out)
{
	print_npmrc_word(key, "=\"';#\\[", out);
	buf_add_str(out, sign);
	print_npmrc_word(value, "\"';#\\", out);
	buf_add_char(out, '\n');
}

/* No manager reads what stands in a section. */
static void print_npmrc(const cJSON *tree, struct buf *out)
{
	for (const cJSON *item = tree->child; item; item = item->next) {
		if (cJSON_IsString(item))
			print_npmrc_line(item->string, "=", item->valuestring, out);
		for (const cJSON *one = item->child; one && cJSON_IsArray(item); one = one->next)
			print_npmrc_line(item->string, "[]=", one->valuestring, out);
	}
}

static cJSON *read_dotenv_line(cJSON *top, cJSON *table, char *line)
{
	char *start = str_trim(line);

	(void)table;
	read_npmrc_line(top, top, start + (str_starts(start, "export ") ? strlen("export ") : 0));
	return top;
}

static cJSON *parse_dotenv(const char *text, size_t len, struct error *err)
{
	return parse_lines(text, len, read_dotenv_line, err);
}

/* With both quotes, or to the end of @text. */
static size_t quoted_length(const char *text)
{
	size_t len = 1;

	while (text[len] && text[len] != '"')
		len += text[len] == '\\' && text[len + 1] ? 2 : 1;
	return len + (text[len] == '"');
}

/* KEY VALUE, or "KEY:" above indented lines. */
static cJSON *read_yarnrc_line(cJSON *top, cJSON *table, char *line)
{
	char *start = str_trim(line);
	size_t len = *start == '"' ? quoted_length(start) : strcspn(start, " \t:");
	autofree char *word = xstrndup(start, len);
	autofree char *key = unquote(word, "");
	autofree char *value = unquote(start + len + (start[len] == ':'), "#");

	if (str_eq(start + len, ":"))
		return cJSON_AddObjectToObject(top, key);
	if (start == line)
		table = top;
	cJSON_AddStringToObject(table, key, value);
	return table;
}

static cJSON *parse_yarnrc(const char *text, size_t len, struct error *err)
{
	return parse_lines(text, len, read_yarnrc_line, err);
}

static void print_yarnrc_table(const cJSON *table, const char *indent, struct buf *out)
{
	for (const cJSON *item = table->child; item; item = item->next) {
		if (!cJSON_IsString(item) && !item->child)
			continue;
		buf_add_str(out, indent);
		print_quoted(item->string, out);
		buf_add_str(out, item->child ? ":\n" : " ");
		if (item->child) {
			print_yarnrc_table(item, "  ", out);
			continue;
		}
		if (is_literal(item->valuestring))
			buf_add_str(out, item->valuestring);
		else
			print_quoted(item->valuestring, out);
		buf_add_char(out, '\n');
	}
}

static void print_yarnrc(const cJSON *tree, struct buf *out)
{
	print_yarnrc_table(tree, "", out);
}

/* What YAML had without quotes stays so: its reader decides whether that is a string. */
static void print_string(const cJSON *value, struct buf *out)
{
	const char *text = value->valuestring;

	if (yaml_is_plain(value) && !text[strspn(text, PLAIN_SCALAR)] && !str_eq(text, "-") &&
	    (*text || value->string))
		buf_add_str(out, text);
	else
		print_quoted(text, out);
}

/* YAML and TOML can both write any value on one line. They differ in the @sign after a key. */
static void print_value(const cJSON *value, const char *sign, struct buf *out)
{
	bool table = cJSON_IsObject(value);

	if (cJSON_IsString(value)) {
		print_string(value, out);
		return;
	}
	if (!table && !cJSON_IsArray(value)) {
		autofree char *literal = cJSON_PrintUnformatted(value);

		buf_add_str(out, literal);
		return;
	}
	buf_add_char(out, table ? '{' : '[');
	for (const cJSON *item = value->child; item; item = item->next) {
		if (table) {
			print_quoted(item->string, out);
			buf_add_str(out, sign);
		}
		print_value(item, sign, out);
		buf_add_str(out, item->next ? ", " : "");
	}
	buf_add_char(out, table ? '}' : ']');
}

static void print_members(const cJSON *tree, const char *sign, struct buf *out)
{
	for (const cJSON *item = tree->child; item; item = item->next) {
		print_quoted(item->string, out);
		buf_add_str(out, sign);
		print_value(item, sign, out);
		buf_add_char(out, '\n');
	}
}

static void print_yaml(const cJSON *tree, struct buf *out)
{
	print_members(tree, ": ", out);
}

static void print_toml(const cJSON *tree, struct buf *out)
{
	print_members(tree, " = ", out);
}

static char *next_netrc_word(const char **at)
{
	struct buf word = { 0 };

	*at += strspn(*at, " \t\n\v\f\r");

	bool quoted = **at == '"';

	for (*at += quoted; **at && (quoted ? **at != '"' : !isspace((unsigned char)**at)); ++*at) {
		*at += **at == '\\' && (*at)[1];
		buf_add_char(&word, **at);
	}
	*at += quoted && **at;
	return buf_take(&word);
}

/* A "default" login is left out: it names no host. */
static cJSON *parse_netrc(const char *text, size_t len, struct error *err)
{
	autofree char *copy = xstrndup(text, len);
	cJSON *top = cJSON_CreateObject(), *login = NULL;
	cJSON *logins = cJSON_AddArrayToObject(top, "login");

	(void)err;
	for (const char *at = copy; *at;) {
		autofree char *word = next_netrc_word(&at);

		if (*word == '#')
			at += strcspn(at, "\n");
		else if (str_eq(word, "macdef"))
			at = strstr(at, "\n\n") ?: "";
		else if (str_eq(word, "default"))
			login = NULL;
		if (!str_in(word, WORDS("machine", "login", "user", "password", "account")))
			continue;
		autofree char *value = next_netrc_word(&at);

		if (str_eq(word, "machine")) {
			autofree char *service = xasprintf("//%s:*", value);

			login = json_push_object(logins);
			cJSON_AddStringToObject(login, "service", service);
		} else if (login && !str_eq(word, "account")) {
			cJSON_AddStringToObject(login, *word == 'p' ? "password" : "username",
						value);
		}
	}
	return top;
}

const struct config_format npmrc_format = { parse_npmrc, print_npmrc, .expands = true,
					    .paths_from_cwd = true };
const struct config_format dotenv_format = { .parse = parse_dotenv, .print = print_npmrc };
const struct config_format yarnrc_format = { parse_yarnrc, print_yarnrc, .expands = true };
const struct config_format yaml_format = { yaml_parse, print_yaml, .expands = true };
const struct config_format toml_format = { toml_parse, print_toml, .merges = true };
const struct config_format bunfig_format = { toml_parse, print_toml, .expands = true,
					     .expands_bare = true };
const struct config_format netrc_format = { .parse = parse_netrc };
