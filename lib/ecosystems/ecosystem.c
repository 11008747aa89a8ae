#include "lib/base/mem.h"
#include "lib/base/str.h"
#include "lib/ecosystems/row.h"

/* Whatever such a program is, it may well be a Node script. */
static const struct ecosystem_row no_ecosystem = {
	.name = "none",
	.fold = xstrdup,
	.refusal_status = 403,
	.runtime = "node",
};

/* In the order of the enum. */
static const struct ecosystem_row *const rows[] = {
	&no_ecosystem,
	&npm_ecosystem,
	&pypi_ecosystem,
};

_Static_assert(ARRAY_LEN(rows) == ECOSYSTEM_COUNT, "each ecosystem must have a row");

const struct ecosystem_row *ecosystem_row(enum ecosystem ecosystem)
{
	if ((unsigned)ecosystem >= ECOSYSTEM_COUNT)
		abort();
	return rows[ecosystem];
}

enum ecosystem ecosystem_find(const char *name)
{
	for (enum ecosystem each = ECOSYSTEM_FIRST; each < ECOSYSTEM_COUNT; each++)
		if (str_eq_nocase(name, rows[each]->name))
			return each;
	return ECOSYSTEM_NONE;
}

bool ecosystem_is_word(const char *text, size_t max)
{
	size_t len = 0;

	while (text && text[len] > ' ' && text[len] < 0x7f)
		len++;
	return len && len <= max && !text[len];
}

char *package_name(enum ecosystem ecosystem, const char *name)
{
	const struct ecosystem_row *row = ecosystem_row(ecosystem);

	if (!ecosystem || !ecosystem_is_word(name, ECOSYSTEM_WORD_MAX) ||
	    strpbrk(name, "\"#%:?\\") || !row->is_name(name))
		return NULL;
	return row->fold(name);
}
