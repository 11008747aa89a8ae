/*
 * Settings in INI form. inih splits a long line in two, takes an indented one for more of the last
 * value, and knows neither quotes nor "#" after a value. So it is given headings and keys only,
 * one trimmed line at a time, and each value is read here.
 */
#include <ini.h>

#include "lib/base/mem.h"
#include "lib/base/str.h"
#include "lib/policy/policy_file.h"
#include "lib/policy/values.h"

#define BLANKS " \t"

struct ini_reader {
	struct policy_file *source;
	char *rest; /* What is not read yet, or NULL. */
	char *value; /* Of the line that inih has. */
	unsigned line;
	bool failed;
	struct error *err;
};

static char *skip_blanks(char *text)
{
	return text + strspn(text, BLANKS);
}

static bool at_end(const char *text)
{
	return !*text || *text == '#' || *text == ';';
}

/* Where an unquoted item stops: at a comma, or at a comment that follows a blank. */
static char *bare_end(char *text, bool list)
{
	while (*text && !(list && *text == ',') && !(strchr(BLANKS, *text) && at_end(text + 1)))
		text++;
	return text;
}

/* A path can hold any character, so a list that is written wrongly would pass for one path. */
static int check_path(const char *item, bool quoted, struct error *err)
{
	const char *const *two_paths = quoted ? WORDS("*,[~/]*", "*, [~/.]*")
					      : WORDS("* ~/*", "* /*", "* ./*", "* ../*", "*;*");

	if (str_matches(item, two_paths))
		return error_set(
			err,
			"is \"%.80s\" one path or two? Quote each path by itself, with commas between",
			item);
	if (!quoted && str_matches(item, WORDS("*\"*", "[[]*", "\u201c*", "\u2018*")))
		return error_set(err, "%.80s has stray quotes or brackets; write: \"one\", \"two\"",
				 item);
	return 0;
}

static int add_item(struct ini_reader *reader, const struct policy_key *key, char *item,
		    bool quoted)
{
	autoclear(strv) parts = { 0 };

	if (key->type != KEY_LIST)
		return policy_file_add(reader->source, key, str_trim(item), reader->line,
				       reader->err);
	if (key->spell == value_path && check_path(item, quoted, reader->err) < 0)
		return -1;

	/* Only a path can hold a comma, so quotes around a whole list of names are harmless. */
	strv_split(&parts, item, key->spell == value_path ? "" : ",");
	strv_each(part, &parts)
		if (*str_trim(part) && policy_file_add(reader->source, key, str_trim(part),
						       reader->line, reader->err) < 0)
			return -1;
	return 0;
}

static int read_value(struct ini_reader *reader, const struct policy_key *key)
{
	bool list = key->type == KEY_LIST;
	char *at = skip_blanks(reader->value);

	if (at_end(at) && !list)
		return error_set(reader->err, "%s has no value", key->name);
	while (!at_end(at)) {
		bool quoted = *at == '"' || *at == '\'';
		char *end = quoted ? strchr(at + 1, *at) : bare_end(at, list);

		if (!end)
			return error_set(reader->err, "a quote is not closed");

		autofree char *item = xstrndup(at + quoted, (size_t)(end - at - quoted));

		at = skip_blanks(end + quoted);
		if (list && *at == ',')
			at = skip_blanks(at + 1);
		else if (!at_end(at))
			return error_set(reader->err, "text after the closing quote");
		if (add_item(reader, key, item, quoted) < 0)
			return -1;
	}
	return 0;
}

static int on_key(void *context, const char *section, const char *leaf, const char *unused)
{
	struct ini_reader *reader = context;
	autofree char *name = *section ? xasprintf("%s.%s", section, leaf) : xstrdup(leaf);
	const struct policy_key *key = policy_file_key(str_lower(name), reader->err);

	(void)unused;
	reader->failed = !key || read_value(reader, key) < 0;
	return !reader->failed;
}

static int pass_heading(struct ini_reader *reader, char *line, char *out, size_t size)
{
	char *close = strchr(line, ']');

	if (!close || !at_end(skip_blanks(close + 1)))
		return error_set(reader->err, "a heading is [name], alone on its line");
	*close = '\0';

	const char *name = str_lower(str_trim(line + 1));

	if (!policy_file_is_section(name))
		return error_set(reader->err,
				 "unknown section [%.80s] (`nvx policy keys` lists them)", name);
	return snprintf(out, size, "[%s]", name);
}

static int pass_key(struct ini_reader *reader, char *line, char *out, size_t size)
{
	reader->value = line;

	const char *key = str_trim(strsep(&reader->value, "=:"));

	if (!*key || !reader->value || strlen(key) + 2 > size || strpbrk(key, ";#"))
		return error_set(reader->err,
				 "expected key = value (to go on with a list, repeat its key)");
	return snprintf(out, size, "%s=", key);
}

static char *next_line(char *out, int size, void *context)
{
	struct ini_reader *reader = context;

	while (!reader->failed && reader->rest) {
		char *line = str_trim(strsep(&reader->rest, "\n\r"));

		reader->line++;
		if (at_end(line))
			continue;
		if ((*line == '[' ? pass_heading : pass_key)(reader, line, out, (size_t)size) >= 0)
			return out;
		reader->failed = true;
	}
	return NULL;
}

int policy_file_parse_ini(struct policy_file *source, char *text, unsigned *line, struct error *err)
{
	struct ini_reader reader = { .source = source, .err = err };

	reader.rest = text;
	if (ini_parse_stream(next_line, &reader, on_key, &reader) != 0 && !reader.failed)
		reader.failed = error_set(err, "a line cannot be read") < 0;
	*line = reader.line;
	return reader.failed ? -1 : 0;
}
