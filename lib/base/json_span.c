#include "lib/base/json_span.h"

#include "lib/base/json.h"
#include "lib/base/mem.h"
#include "lib/base/str.h"

static const char *skip_space(const char *at, const char *end)
{
	while (at < end && (unsigned char)*at <= ' ')
		at++;
	return at;
}

/* Past the string whose opening quote is at @at, or NULL. */
static const char *skip_string(const char *at, const char *end)
{
	for (at++; (at = memchr(at, '"', (size_t)(end - at))); at++) {
		const char *escapes = at;

		while (escapes[-1] == '\\')
			escapes--;
		if ((at - escapes) % 2 == 0)
			return at + 1;
	}
	return NULL;
}

/* Past the value at @at, or NULL when it is empty or its container never goes on. */
static const char *skip_value(const char *at, const char *end)
{
	const char *start = at;
	size_t depth = 0;

	while (at && at < end) {
		bool closes = *at == '}' || *at == ']';

		if (!depth && (closes || *at == ',' || *at == ':' || (unsigned char)*at <= ' '))
			return at > start ? at : NULL;
		depth += *at == '{' || *at == '[';
		depth -= closes;
		at = *at == '"' ? skip_string(at, end) : at + 1;
	}
	return NULL;
}

/* Take a value and the mark after it off @rest. Returns that mark, or 0. */
static char take(struct span *rest, struct span *value)
{
	const char *at = skip_space(rest->at, rest->end);
	const char *end = skip_value(at, rest->end);
	const char *mark = end ? skip_space(end, rest->end) : rest->end;

	if (mark == rest->end)
		return '\0';
	*value = (struct span){ at, end };
	rest->at = mark + 1;
	return *mark;
}

struct span_cursor span_open(struct span container)
{
	const char *at = container.at, *end = container.end;

	if (at && end - at >= 3 && memcmp(at, "\xef\xbb\xbf", 3) == 0)
		at += 3;
	if (!at || (at = skip_space(at, end)) == end || (*at != '{' && *at != '['))
		return (struct span_cursor){ 0 };

	const char *first = skip_space(at + 1, end);

	return (struct span_cursor){
		.rest = { first, end },
		.object = *at == '{',
		.closed = first < end && *first == (*at == '{' ? '}' : ']'),
	};
}

bool span_next(struct span_cursor *cursor)
{
	if (cursor->closed || !cursor->rest.at)
		return false;
	if (!cursor->object || take(&cursor->rest, &cursor->key) == ':') {
		char mark = take(&cursor->rest, &cursor->value);

		cursor->closed = mark == (cursor->object ? '}' : ']');
		if (cursor->closed || mark == ',')
			return true;
	}
	cursor->rest = (struct span){ 0 };
	return false;
}

struct span span_get(struct span object, const char *key)
{
	struct span found = { 0 };

	span_each(member, object)
		if (span_is(member.key, key))
			found = member.value;
	return found;
}

static bool is_string(struct span span)
{
	return span.at && span.end - span.at >= 2 && *span.at == '"' && span.end[-1] == '"';
}

char *span_string(struct span span)
{
	if (!is_string(span))
		return NULL;

	size_t len = (size_t)(span.end - span.at);

	if (!memchr(span.at, '\\', len))
		return xstrndup(span.at + 1, len - 2);

	autojson cJSON *value = json_parse(span.at, len, NULL);

	return xstrdup(cJSON_GetStringValue(value));
}

bool span_is(struct span span, const char *text)
{
	if (!is_string(span))
		return false;

	size_t len = (size_t)(span.end - span.at) - 2;

	if (!memchr(span.at + 1, '\\', len))
		return len == strlen(text) && memcmp(span.at + 1, text, len) == 0;

	autofree char *decoded = span_string(span);

	return str_eq(decoded, text);
}

void span_append(struct buf *out, struct span span)
{
	if (span.at)
		buf_add(out, span.at, (size_t)(span.end - span.at));
}

void span_append_key(struct buf *out, struct span key)
{
	if (out->data[out->len - 1] != '{' && out->data[out->len - 1] != '[')
		buf_add_char(out, ',');
	span_append(out, key);
	if (key.at)
		buf_add_char(out, ':');
}
