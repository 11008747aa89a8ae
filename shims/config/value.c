#include "shims/config/value.h"

#include "lib/base/mem.h"
#include "lib/base/secret.h"
#include "lib/base/str.h"

#define UPPER "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define LOWER "abcdefghijklmnopqrstuvwxyz"
#define DIGITS "0123456789"
#define REFERENCE_MAX 4096
#define NESTING_MAX 8
#define UNSET_MAX 4 /* More would add nothing to a report. */

static const char base64_digits[] = UPPER LOWER DIGITS "+/";

struct reference {
	char *name;
	char *fallback;
	bool empty_is_unset;
	size_t len;
};

static void reference_clear(struct reference *reference)
{
	free(reference->name);
	free(reference->fallback);
}

/* A fallback may hold variables of its own. */
static const char *closing_brace(const char *text)
{
	int depth = 0;

	for (const char *at = text; *at && at - text < REFERENCE_MAX && depth < NESTING_MAX; at++) {
		depth += str_starts(at, "${");
		if (*at == '}' && depth-- == 0)
			return at;
	}
	return NULL;
}

static bool read_reference(struct reference *found, const char *text, const char *at,
			   const struct config_format *format)
{
	if (*at != '$' || !format || !format->expands || (at > text && at[-1] == '\\'))
		return false;

	bool braces = at[1] == '{';
	const char *name = at + 1 + braces;
	const char *rest = name + strspn(name, UPPER LOWER DIGITS "_");
	const char *end = braces ? closing_brace(rest) : rest;
	const char *fallback = str_after(rest, ":-") ?: str_after(rest, "-") ?: str_after(rest, "?");

	if (rest == name || !end || (braces ? end > rest && !fallback : !format->expands_bare))
		return false;
	found->name = xstrndup(name, (size_t)(rest - name));
	found->fallback = end > rest ? xstrndup(fallback, (size_t)(end - fallback)) : NULL;
	found->empty_is_unset = found->fallback && *rest == ':';
	found->len = (size_t)(end - at) + braces;
	return true;
}

char *value_expand(const char *text, const struct config_format *format, struct strv *unset)
{
	struct buf out = { 0 };

	for (const char *at = text; *at;) {
		autoclear(reference) found = { 0 };

		if (!read_reference(&found, text, at, format)) {
			buf_add_char(&out, *at++);
			continue;
		}
		const char *value = getenv(found.name);
		autofree char *fallback = NULL;

		if (found.fallback && (!value || (!*value && found.empty_is_unset)))
			value = fallback = value_expand(found.fallback, format, unset);
		buf_add(&out, value ?: at, value ? strlen(value) : found.len);
		if (!value && unset && unset->len < UNSET_MAX)
			strv_add_new(unset, found.name);
		at += found.len;
	}
	return buf_take(&out);
}

bool value_variables(const char *text, const struct config_format *format, struct strv *names)
{
	bool more = false;

	for (const char *at = text; *at;) {
		autoclear(reference) found = { 0 };
		bool is_variable = read_reference(&found, text, at, format);

		if (is_variable)
			strv_add(names, found.name);
		more |= is_variable
				? found.fallback && value_variables(found.fallback, format, names)
				: *at != ':';
		at += is_variable ? found.len : 1;
	}
	return more;
}

char *value_userinfo(const char *text)
{
	size_t len;
	const char *login = secret_find_login(text, &len);

	return login ? xstrndup(login, len) : NULL;
}

char *value_without_userinfo(const char *text)
{
	struct buf out = { 0 };
	size_t len;

	for (const char *login; (login = secret_find_login(text, &len)); text = login + len + 1)
		buf_add(&out, text, (size_t)(login - text));
	buf_add_str(&out, text);
	return buf_take(&out);
}

char *value_base64(const char *text)
{
	struct buf out = { 0 };
	unsigned bits = 0, count = 0;

	for (const unsigned char *at = (const unsigned char *)text; *at; at++)
		for (bits = (bits << 8 | *at) & 0xffff, count += 8; count >= 6; count -= 6)
			buf_add_char(&out, base64_digits[bits >> (count - 6) & 63]);
	if (count)
		buf_add_char(&out, base64_digits[bits << (6 - count) & 63]);
	while (out.len % 4)
		buf_add_char(&out, '=');
	return buf_take(&out);
}

char *value_unbase64(const char *text)
{
	autoclear(buf) out = { 0 };
	unsigned bits = 0, count = 0;

	for (const char *at = text; *at && *at != '='; at++) {
		const char *digit = strchr(base64_digits, *at);

		if (!digit)
			return NULL;
		bits = (bits << 6 | (unsigned)(digit - base64_digits)) & 0xffff;
		if ((count += 6) >= 8)
			buf_add_char(&out, (char)(bits >> (count -= 8)));
	}
	return buf_take(&out);
}
