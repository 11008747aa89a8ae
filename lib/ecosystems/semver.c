#include "lib/ecosystems/semver.h"

#include "lib/base/str.h"
#include "lib/base/strv.h"

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define NUMBER_MAX_DIGITS 18

/* Read up to three numbers and what may follow all three. Returns how many, or 0 for bad text. */
static int parse_start(struct version *version, const char *text)
{
	*version = (struct version){ .prerelease = "" };
	for (int count = 0; count < 3; count++) {
		size_t len = strspn(text, DIGITS);

		if (!len || len > NUMBER_MAX_DIGITS)
			return str_in(text, WORDS("x", "*", "x.x", "*.*")) ? count : 0;
		version->number[count] = strtoull(text, NULL, 10);
		text += len;
		if (!*text)
			return count + 1;
		if (count < 2 && *text++ != '.')
			return 0;
	}
	if ((*text != '-' && *text != '+') || !text[1] || text[strspn(text, DIGITS LETTERS ".+-")])
		return 0;
	if (*text == '-')
		version->prerelease = text + 1;
	return 3;
}

bool version_parse(struct version *version, const char *text)
{
	return text && parse_start(version, text) == 3;
}

bool version_valid(const char *text)
{
	struct version version;

	return version_parse(&version, text);
}

/* Numbers go by value and before words. Each ends at ".", "+" or the end. */
static int compare_identifiers(const char *a, const char *b)
{
	size_t a_len = strcspn(a, ".+"), b_len = strcspn(b, ".+");
	bool a_number = strspn(a, DIGITS) == a_len, b_number = strspn(b, DIGITS) == b_len;
	int order = memcmp(a, b, a_len < b_len ? a_len : b_len);
	int by_length = (a_len > b_len) - (a_len < b_len);

	if (a_number != b_number)
		return a_number ? -1 : 1;
	return (a_number && by_length) || !order ? by_length : order;
}

int version_compare(const struct version *a, const struct version *b)
{
	const char *left = a->prerelease, *right = b->prerelease;

	for (size_t i = 0; i < ARRAY_LEN(a->number); i++)
		if (a->number[i] != b->number[i])
			return a->number[i] < b->number[i] ? -1 : 1;
	if (!*left || !*right)
		return !*left - !*right;
	for (;; left++, right++) {
		int order = compare_identifiers(left, right);

		left += strcspn(left, ".+");
		right += strcspn(right, ".+");
		if (order || *left != '.' || *right != '.')
			return order ? order : (*left == '.') - (*right == '.');
	}
}

bool version_same_channel(const struct version *a, const struct version *b)
{
	size_t len = strspn(a->prerelease, LETTERS);

	return !*a->prerelease == !*b->prerelease && len == strspn(b->prerelease, LETTERS) &&
	       memcmp(a->prerelease, b->prerelease, len) == 0;
}

static int admitted_by_one(const struct version *version, const char *range)
{
	const char *text = range + strspn(range, "^~>=v");
	struct version floor;
	int given = parse_start(&floor, text);
	int fixed = given; /* How many numbers must be the floor's. */

	if (!given || (*range == '>' && range[1] != '='))
		return -1;
	if (*range == '>')
		fixed = 0;
	else if (*range == '~')
		fixed = given < 2 ? given : 2;
	else if (*range == '^')
		for (fixed = 1; fixed < given && !floor.number[fixed - 1];)
			fixed++;
	else if (given == 3)
		return version_compare(version, &floor) == 0;

	/* A prerelease is admitted only by a range that names one of the same release. */
	if (*version->prerelease && !*floor.prerelease)
		return 0;
	if (*version->prerelease)
		fixed = 3;
	return memcmp(version->number, floor.number, (size_t)fixed * sizeof(*floor.number)) == 0 &&
	       version_compare(version, &floor) >= 0;
}

int version_admitted(const struct version *version, const char *range)
{
	if (!strchr(range, '|'))
		return admitted_by_one(version, range);

	autoclear(strv) choices = { 0 };
	int result = 0;

	strv_split(&choices, range, "|");
	strv_each(choice, &choices) {
		int admitted = admitted_by_one(version, str_trim(choice));

		if (admitted > 0)
			return 1;
		if (admitted < 0)
			result = -1;
	}
	return result;
}
