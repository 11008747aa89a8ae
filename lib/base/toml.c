#include "lib/base/toml.h"

#include <ctype.h>
#include <search.h>

#include "lib/base/mem.h"
#include "lib/base/str.h"
#include "lib/base/text.h"

#define BARE_KEY "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-"

struct toml_reader {
	const char *at; /* NUL-terminated, with plain "\n" line ends. */
	struct error *err;
	void *members; /* A tsearch() tree of them all, so that a large table is read in good time.
			*/
};

struct toml_member {
	const cJSON *table;
	const char *key;
	cJSON *value;
};

static int read_value(struct toml_reader *reader, int depth, cJSON **value);

static bool eat(struct toml_reader *reader, const char *token)
{
	const char *rest = str_after(reader->at, token);

	if (rest)
		reader->at = rest;
	return rest != NULL;
}

static void skip_blanks(struct toml_reader *reader)
{
	reader->at += strspn(reader->at, " \t");
}

static void skip_comment(struct toml_reader *reader)
{
	skip_blanks(reader);
	if (*reader->at == '#')
		reader->at = strchrnul(reader->at, '\n');
}

static void skip_lines(struct toml_reader *reader)
{
	do
		skip_comment(reader);
	while (eat(reader, "\n"));
}

static int read_code_point(struct toml_reader *reader, int digits, struct buf *out)
{
	static const unsigned char leads[] = { 0x00, 0xc0, 0xe0, 0xf0 };
	char hex[9] = { 0 };

	for (int i = 0; i < digits; i++) {
		if (!isxdigit((unsigned char)*reader->at))
			return error_set(reader->err, "an escape needs %d hex digits", digits);
		hex[i] = *reader->at++;
	}

	unsigned long code = strtoul(hex, NULL, 16);
	int tail = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);

	if (code == 0 || code > 0x10ffff || (code >= 0xd800 && code < 0xe000))
		return error_set(reader->err, "the escape %s is not a character", hex);
	buf_add_char(out, (char)(leads[tail] | code >> (6 * tail)));
	while (tail--)
		buf_add_char(out, (char)(0x80 | (code >> (6 * tail) & 0x3f)));
	return 0;
}

/* What follows a backslash. */
static int read_escape(struct toml_reader *reader, bool multiline, struct buf *out)
{
	static const char letters[] = "btnfre\"\\", meanings[] = "\b\t\n\f\r\033\"\\";
	const char *letter = *reader->at ? strchr(letters, *reader->at) : NULL;

	if (letter) {
		buf_add_char(out, meanings[letter - letters]);
		reader->at++;
		return 0;
	}
	if (eat(reader, "x"))
		return read_code_point(reader, 2, out);
	if (eat(reader, "u"))
		return read_code_point(reader, 4, out);
	if (eat(reader, "U"))
		return read_code_point(reader, 8, out);
	skip_blanks(reader);
	if (!multiline || *reader->at != '\n')
		return error_set(reader->err, "unknown escape in a string");
	reader->at += strspn(reader->at, " \t\n");
	return 0;
}

static int read_string(struct toml_reader *reader, struct buf *out)
{
	bool literal = *reader->at == '\'';
	const char *quote = literal ? "'" : "\"";
	bool multiline = eat(reader, literal ? "'''" : "\"\"\"");

	eat(reader, multiline ? "\n" : quote);
	for (;;) {
		size_t len = strcspn(reader->at, literal ? "'\n" : "\"\\\n");

		buf_add(out, reader->at, len);
		reader->at += len;
		if (!*reader->at || (*reader->at == '\n' && !multiline))
			return error_set(reader->err, "a string has no closing quote");
		if (eat(reader, "\n")) {
			buf_add_char(out, '\n');
		} else if (eat(reader, "\\")) {
			if (read_escape(reader, multiline, out) < 0)
				return -1;
		} else if (!multiline) {
			reader->at++;
			return 0;
		} else {
			size_t run = strspn(reader->at, quote);

			buf_add(out, reader->at, run < 3 ? run : run - 3);
			reader->at += run;
			if (run >= 3)
				return 0;
		}
	}
}

static int read_key(struct toml_reader *reader, struct strv *parts)
{
	do {
		autoclear(buf) part = { 0 };

		skip_blanks(reader);

		size_t len = strspn(reader->at, BARE_KEY);

		buf_add(&part, reader->at, len);
		reader->at += len;
		if (!len && *reader->at != '"' && *reader->at != '\'')
			return error_set(reader->err, "expected a key");
		if (!len && read_string(reader, &part) < 0)
			return -1;
		if (parts->len == TOML_MAX_DEPTH)
			return error_set(reader->err, "a key has over %d parts", TOML_MAX_DEPTH);
		strv_take(parts, buf_take(&part));
		skip_blanks(reader);
	} while (eat(reader, "."));
	return 0;
}

static int compare_members(const void *left, const void *right)
{
	const struct toml_member *a = left, *b = right;

	if (a->table != b->table)
		return (uintptr_t)a->table < (uintptr_t)b->table ? -1 : 1;
	return strcmp(a->key, b->key);
}

static cJSON *find_member(struct toml_reader *reader, const cJSON *table, const char *key)
{
	struct toml_member **found =
		tfind(&(struct toml_member){ table, key, NULL }, &reader->members, compare_members);

	return found ? (*found)->value : NULL;
}

/* Takes @value, and returns it or NULL. */
static cJSON *add_member(struct toml_reader *reader, cJSON *table, const char *key, cJSON *value)
{
	if (find_member(reader, table, key)) {
		error_set(reader->err, "\"%s\" is set twice", key);
		cJSON_Delete(value);
		return NULL;
	}
	struct toml_member *member = xcalloc(1, sizeof(*member));

	cJSON_AddItemToObject(table, key, value);
	*member = (struct toml_member){ table, value->string, value };
	if (tsearch(member, &reader->members, compare_members))
		return value;
	free(member);
	error_set(reader->err, "out of memory");
	return NULL;
}

static void toml_reader_clear(struct toml_reader *reader)
{
	tdestroy(reader->members, free);
}

/* The table that the first @count of @parts name below @table, made as needed. */
static cJSON *descend(struct toml_reader *reader, cJSON *table, const struct strv *parts,
		      size_t count)
{
	for (size_t i = 0; table && i < count; i++) {
		cJSON *next = find_member(reader, table, parts->items[i]);

		if (cJSON_IsArray(next) && next->child)
			next = next->child->prev; /* cJSON's link to the last element. */
		if (next && !cJSON_IsObject(next)) {
			error_set(reader->err, "\"%s\" is not a table", parts->items[i]);
			return NULL;
		}
		table = next ? next
			     : add_member(reader, table, parts->items[i], cJSON_CreateObject());
	}
	return table;
}

static int read_pair(struct toml_reader *reader, cJSON *table, int depth)
{
	autoclear(strv) parts = { 0 };
	autojson cJSON *value = NULL;

	if (read_key(reader, &parts) < 0)
		return -1;
	if (!eat(reader, "="))
		return error_set(reader->err, "expected \"=\" after a key");
	skip_blanks(reader);
	table = descend(reader, table, &parts, parts.len - 1);
	if (!table || read_value(reader, depth + (int)parts.len, &value) < 0)
		return -1;
	return add_member(reader, table, parts.items[parts.len - 1], take_ptr(&value)) ? 0 : -1;
}

/* The members of an array or of an inline table, up to @close. */
static int read_members(struct toml_reader *reader, int depth, cJSON *into, const char *close)
{
	for (skip_lines(reader); !eat(reader, close); skip_lines(reader)) {
		autojson cJSON *value = NULL;

		if (cJSON_IsObject(into) ? read_pair(reader, into, depth)
					 : read_value(reader, depth + 1, &value))
			return -1;
		if (value)
			cJSON_AddItemToArray(into, take_ptr(&value));
		skip_lines(reader);
		if (!eat(reader, ",") && *reader->at != *close)
			return error_set(reader->err, "expected \",\" or \"%s\"", close);
	}
	return 0;
}

/* A boolean, a number, a date or a time. */
static int read_word(struct toml_reader *reader, cJSON **value)
{
	size_t len = strspn(reader->at, BARE_KEY "+.:");
	size_t digits = strspn(reader->at, "0123456789");
	bool date = (digits == 2 && reader->at[2] == ':') ||
		    (digits == 4 && len >= 10 && reader->at[4] == '-' && reader->at[7] == '-');

	if (date && reader->at[len] == ' ' && isdigit((unsigned char)reader->at[len + 1]))
		len += 1 + strspn(reader->at + len + 1, BARE_KEY "+.:");

	autofree char *word = xstrndup(reader->at, len);
	char *end = word;

	reader->at += len;
	if (date || str_in(word, WORDS("true", "false"))) {
		*value = date ? cJSON_CreateString(word) : cJSON_CreateBool(*word == 't');
		return 0;
	}
	for (const char *c = word; *c; c++)
		if (*c != '_')
			*end++ = *c;
	*end = '\0';

	int base = str_starts(word, "0o") ? 8 : str_starts(word, "0b") ? 2 : 0;
	double number = base ? (double)strtoull(word + 2, &end, base) : strtod(word, &end);

	if (end == word || *end)
		return error_set(reader->err, "expected a value (a string needs quotes)");
	*value = cJSON_CreateNumber(number);
	return 0;
}

/* The caller releases *@value, also after a failure. */
static int read_value(struct toml_reader *reader, int depth, cJSON **value)
{
	autoclear(buf) text = { 0 };

	if (depth > TOML_MAX_DEPTH)
		return error_set(reader->err, "nested over %d deep", TOML_MAX_DEPTH);
	if (eat(reader, "["))
		return read_members(reader, depth, *value = cJSON_CreateArray(), "]");
	if (eat(reader, "{"))
		return read_members(reader, depth, *value = cJSON_CreateObject(), "}");
	if (*reader->at != '"' && *reader->at != '\'')
		return read_word(reader, value);
	if (read_string(reader, &text) < 0)
		return -1;
	*value = cJSON_CreateString(buf_str(&text));
	return 0;
}

/* What follows a "[": returns the table that the next pairs go into. */
static cJSON *read_header(struct toml_reader *reader, cJSON *root)
{
	autoclear(strv) parts = { 0 };
	bool repeated = eat(reader, "[");

	if (read_key(reader, &parts) < 0)
		return NULL;
	if (!eat(reader, repeated ? "]]" : "]")) {
		error_set(reader->err, "a table's name has no closing bracket");
		return NULL;
	}

	cJSON *table = descend(reader, root, &parts, parts.len - repeated);

	if (!table || !repeated)
		return table;

	const char *name = parts.items[parts.len - 1];
	cJSON *array = find_member(reader, table, name);

	if (!cJSON_IsArray(array))
		array = add_member(reader, table, name, cJSON_CreateArray());
	return array ? json_push_object(array) : NULL;
}

static int read_document(struct toml_reader *reader, cJSON *root)
{
	cJSON *table = root;

	for (skip_lines(reader); *reader->at; skip_lines(reader)) {
		if (eat(reader, "["))
			table = read_header(reader, root);
		else if (read_pair(reader, table, 0) < 0)
			return -1;
		if (!table)
			return -1;
		skip_comment(reader);
		if (*reader->at && *reader->at != '\n')
			return error_set(reader->err, "expected the end of the line");
	}
	return 0;
}

cJSON *toml_parse(const char *text, size_t len, struct error *err)
{
	autoclear(buf) plain = { 0 };
	autojson cJSON *root = cJSON_CreateObject();
	size_t line = 1;

	buf_add(&plain, text, len);

	bool is_text = text_normalize(&plain);
	autoclear(toml_reader) reader = { buf_str(&plain), err, NULL };

	if (!is_text) {
		reader.at += strlen(reader.at);
		error_set(err, "a NUL byte: this is not text");
	} else if (read_document(&reader, root) == 0) {
		return take_ptr(&root);
	}
	for (const char *c = buf_str(&plain); c < reader.at; c++)
		line += *c == '\n';
	error_wrap(err, "line %zu", line);
	return NULL;
}
