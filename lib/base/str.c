#include "lib/base/str.h"

#include <ctype.h>
#include <fnmatch.h>
#include <strings.h>

bool str_eq(const char *a, const char *b)
{
	return a && b && strcmp(a, b) == 0;
}

bool str_eq_nocase(const char *a, const char *b)
{
	return a && b && strcasecmp(a, b) == 0;
}

const char *str_after(const char *text, const char *prefix)
{
	if (!text || !prefix)
		return NULL;
	size_t len = strlen(prefix);

	return strncmp(text, prefix, len) == 0 ? text + len : NULL;
}

bool str_starts(const char *text, const char *prefix)
{
	return str_after(text, prefix) != NULL;
}

bool str_ends(const char *text, const char *suffix)
{
	return text && suffix && strlen(text) >= strlen(suffix) &&
	       str_eq(text + strlen(text) - strlen(suffix), suffix);
}

int str_index(const char *text, const char *const *words)
{
	for (int i = 0; words && words[i]; i++)
		if (str_eq(text, words[i]))
			return i;
	return -1;
}

bool str_in(const char *text, const char *const *words)
{
	return str_index(text, words) >= 0;
}

bool str_matches(const char *text, const char *const *patterns)
{
	for (; text && patterns && *patterns; patterns++)
		if (fnmatch(*patterns, text, 0) == 0)
			return true;
	return false;
}

char *str_trim(char *text)
{
	if (!text)
		return NULL;
	while (isspace((unsigned char)*text))
		text++;
	for (size_t len = strlen(text); len && isspace((unsigned char)text[len - 1]); len--)
		text[len - 1] = '\0';
	return text;
}

char *str_lower(char *text)
{
	for (char *at = text; at && *at; at++)
		*at = (char)tolower((unsigned char)*at);
	return text;
}

bool str_to_uint(const char *text, uint64_t max, uint64_t *value)
{
	uint64_t number = 0;

	if (!text || !*text)
		return false;
	for (; *text; text++)
		if (!isdigit((unsigned char)*text) || __builtin_mul_overflow(number, 10, &number) ||
		    __builtin_add_overflow(number, *text - '0', &number) || number > max)
			return false;
	*value = number;
	return true;
}

uint64_t str_hash(const char *text)
{
	uint64_t hash = 0xcbf29ce484222325;

	for (; text && *text; text++)
		hash = (hash ^ (unsigned char)*text) * 0x100000001b3;
	return hash;
}
