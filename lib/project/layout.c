#include "lib/project/layout.h"

#include <fnmatch.h>
#include <glob.h>

#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "lib/base/text.h"

#define PATTERN_MAX 1024
#define ALTERNATIVES_MAX 256
#define MEMBER_MAX_DEPTH 4

cJSON *layout_read(const char *dir, const char *name, parse_fn *parse)
{
	autoclose int fd = open(dir, O_PATH | O_DIRECTORY | O_CLOEXEC);
	autoclear(buf) text = { 0 };

	if (fd < 0 || file_read_inside(fd, name, MANIFEST_MAX, &text, NULL) < 0 ||
	    !text_normalize(&text))
		return NULL;
	return parse(buf_str(&text), text.len, NULL);
}

/* A pattern without braces, where "**" stands for any number of folders. */
static bool glob_matches(const char *pattern, const struct strv *names)
{
	autoclear(strv) parts = { 0 };
	autofree bool *reached = xcalloc(names->len + 1, sizeof(*reached));

	strv_split(&parts, pattern, "/");
	reached[0] = true;
	strv_each(part, &parts) {
		if (str_eq(part, "**")) {
			for (size_t i = 1; i <= names->len; i++)
				reached[i] |= reached[i - 1];
		} else if (!str_eq(part, ".")) {
			for (size_t i = names->len; i > 0; i--)
				reached[i] = reached[i - 1] &&
					     fnmatch(part, names->items[i - 1], FNM_PERIOD) == 0;
			reached[0] = false;
		}
	}
	return reached[names->len];
}

/* Add each reading of the innermost "{a,b}" in @pattern. False when it has none. */
static bool expand_braces(const char *pattern, struct strv *out)
{
	const char *close = strchr(pattern, '}');
	const char *open = close ? memrchr(pattern, '{', (size_t)(close - pattern)) : NULL;

	if (!open)
		return false;
	for (const char *at = open + 1; at <= close && out->len < ALTERNATIVES_MAX;) {
		int len = (int)strcspn(at, ",}");

		strv_addf(out, "%.*s%.*s%s", (int)(open - pattern), pattern, len, at, close + 1);
		at += len + 1;
	}
	return true;
}

static bool pattern_matches(const char *pattern, const struct strv *names)
{
	autoclear(strv) readings = { 0 };

	strv_add(&readings, pattern);
	for (size_t i = 0; i < readings.len; i++)
		if (!expand_braces(readings.items[i], &readings) &&
		    glob_matches(readings.items[i], names))
			return true;
	return false;
}

bool layout_covers(const struct strv *patterns, const char *path)
{
	autoclear(strv) names = { 0 };
	bool covered = false;

	strv_split(&names, path, "/");
	strv_each(pattern, patterns) {
		bool excludes = *pattern == '!';

		if (strlen(pattern) <= PATTERN_MAX && pattern_matches(pattern + excludes, &names))
			covered = !excludes;
	}
	return covered;
}

void layout_members(const char *root, const struct manifest_format *format, struct strv *dirs)
{
	autoclear(strv) patterns = { 0 };

	format->members(root, &patterns);
	for (size_t i = 0, given = patterns.len; i < patterns.len; i++) {
		const char *pattern = patterns.items[i];
		autofree char *whole = path_absolute(root, pattern);
		const char *below = path_below(whole, root);
		autoclear(strv) levels = { 0 };
		glob_t found;

		strv_split(&levels, below, "/");
		if (*pattern == '!' || !below || levels.len > MEMBER_MAX_DEPTH ||
		    glob(whole, GLOB_ONLYDIR | GLOB_NOSORT, NULL, &found) != 0)
			continue;
		for (size_t j = 0; j < found.gl_pathc; j++)
			if (path_within(found.gl_pathv[j], root))
				strv_add(dirs, path_below(found.gl_pathv[j], root));
		globfree(&found);
		if (i < given && str_ends(pattern, "**"))
			strv_addf(&patterns, "%s/*", pattern);
	}
}
