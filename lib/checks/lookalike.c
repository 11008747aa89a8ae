#include "lib/checks/lookalike.h"

#include <ctype.h>

#include "lib/base/mem.h"
#include "lib/base/str.h"

enum slip {
	SLIP_NONE, /* More than one edit, or one that people make on purpose: "boto2". */
	SLIP_ANY, /* Any other character, added or in place of one. */
	SLIP_LIKELY, /* One left out, a neighbouring key, a separator, or a like shape. */
	SLIP_SURE, /* Two swapped, or one doubled. */
};

/*
 * Short and obscure names have many honest neighbours, so the less telling a slip is, the more
 * popular and the longer a name must be for it to count. docs/checks.md has the measurements.
 */
static const struct typo_limit {
	size_t ranks;
	size_t shortest;
} reaches[] = {
	[SLIP_ANY] = { 500, 7 },
	[SLIP_LIKELY] = { 1000, 5 },
	[SLIP_SURE] = { 5000, 4 },
};

static bool both_in(const char *group, char a, char b)
{
	return a && b && strchr(group, a) && strchr(group, b);
}

/* On a QWERTY keyboard, whose every row starts half a key to the right of the one above. */
static bool keys_touch(char a, char b)
{
	static const char keys[] = "1234567890- qwertyuiop  asdfghjkl   zxcvbnm,./";
	enum { ROW = 12 };

	if (!both_in(keys, a, b))
		return false;

	ptrdiff_t apart = labs(strchr(keys, a) - strchr(keys, b));

	return apart == 1 || apart == ROW || apart == ROW - 1;
}

/* @added stands between @before and @after, either of which is NUL at an end of the name. */
static enum slip addition(char added, char before, char after)
{
	if (added == before)
		return SLIP_SURE;
	if (isdigit((unsigned char)added) && !after)
		return SLIP_NONE;
	if (strchr("-_.", added) || keys_touch(added, before) || keys_touch(added, after))
		return SLIP_LIKELY;
	return before ? SLIP_ANY : SLIP_NONE;
}

static enum slip replacement(char typed, char meant, bool first)
{
	if (both_in("0123456789", typed, meant))
		return SLIP_NONE;
	if (keys_touch(typed, meant) || both_in("-_.", typed, meant) ||
	    both_in("iIl1", typed, meant) || both_in("o0", typed, meant))
		return SLIP_LIKELY;
	return first ? SLIP_NONE : SLIP_ANY;
}

/* How @typed differs from the @len bytes of @meant, which are not the same as it. */
static enum slip slip_between(const char *typed, const char *meant, size_t len)
{
	size_t typed_len = strlen(typed), at = 0;

	while (at < len && typed[at] == meant[at])
		at++;
	if (typed_len + 1 == len)
		return memcmp(typed + at, meant + at + 1, typed_len - at) ? SLIP_NONE : SLIP_LIKELY;
	if (typed_len == len + 1 && memcmp(typed + at + 1, meant + at, len - at) == 0)
		return addition(typed[at], at ? typed[at - 1] : '\0', typed[at + 1]);
	if (typed_len != len)
		return SLIP_NONE;
	if (memcmp(typed + at + 1, meant + at + 1, len - at - 1) == 0)
		return replacement(typed[at], meant[at], at == 0);
	if (typed[at] == meant[at + 1] && typed[at + 1] == meant[at] &&
	    memcmp(typed + at + 2, meant + at + 2, len - at - 2) == 0)
		return SLIP_SURE;
	return SLIP_NONE;
}

char *lookalike_meant(enum ecosystem ecosystem, const char *name)
{
	const char *meant = NULL;
	size_t name_len = strlen(name), rank = 0;

	for (const char *at = ecosystem_row(ecosystem)->popular_names, *end;
	     (end = strchr(at, '\n')); at = end + 1, rank++) {
		size_t len = (size_t)(end - at);

		if (len == name_len && memcmp(at, name, len) == 0)
			return NULL;
		if (meant || rank >= reaches[SLIP_SURE].ranks || len + 1 < name_len ||
		    name_len + 1 < len)
			continue;

		const struct typo_limit *reach = &reaches[slip_between(name, at, len)];

		if (rank < reach->ranks && len >= reach->shortest)
			meant = at;
	}
	return meant ? xstrndup(meant, strcspn(meant, "\n")) : NULL;
}
