#include "lib/project/layout.h"

#include <errno.h>
#include <fnmatch.h>

#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "lib/base/text.h"
#include "lib/base/tree.h"

#define PATTERN_MAX 4096
#define ALTERNATIVES_MAX 1024
#define MEMBER_MAX_DEPTH 4
#define NAME_FLAGS (FNM_PERIOD | FNM_EXTMATCH)

cJSON *layout_load(const char *dir, const char *name, parse_fn *parse, struct error *err)
{
	autoclose int fd = open(dir, O_PATH | O_DIRECTORY | O_CLOEXEC);
	autoclear(buf) text = { 0 };
	struct error why = { 0 };
	cJSON *tree = NULL;

	if (fd < 0)
		return NULL;
	if (file_read_inside(fd, name, MANIFEST_MAX, &text, &why) < 0) {
		if (why.code == EXDEV)
			error_set(&why, "it is a link that leads out of its folder");
	} else if (!text_normalize(&text)) {
		error_set(&why, "it is not a text file");
	} else {
		tree = parse(buf_str(&text), text.len, &why);
	}
	if (!tree && why.code != ENOENT)
		error_set(err, "cannot read %s/%s: %s", dir, name, why.text);
	return tree;
}

cJSON *layout_read(const char *dir, const char *name, parse_fn *parse)
{
	return layout_load(dir, name, parse, NULL);
}

/* Add the words that the inside of braces stands for: "a,b", or a range such as "01..12". */
static void add_choices(char *inside, struct strv *words)
{
	char *dots = strstr(inside, "..");
	autofree char *start = dots ? xstrndup(inside, (size_t)(dots - inside)) : NULL;
	uint64_t first, last;

	if (dots && str_to_uint(start, INT32_MAX, &first) &&
	    str_to_uint(dots + 2, INT32_MAX, &last)) {
		for (uint64_t n = first < last ? first : last;
		     (n <= first || n <= last) && words->len <= ALTERNATIVES_MAX; n++)
			strv_addf(words, "%0*d", *start == '0' ? (int)strlen(start) : 0, (int)n);
	} else if (dots == inside + 1 && strlen(inside) == strlen("a..z")) {
		strv_addf(words, "[%c-%c]", *inside, dots[2]);
	} else {
		for (char *word; (word = strsep(&inside, ","));)
			strv_add(words, word);
	}
}

/* @pattern as fnmatch() spells it: "\" parts folders, and "(a|b)" is a choice. */
static char *respell(const char *pattern)
{
	struct buf text = { 0 };

	for (const char *at = pattern; *at; at++) {
		if (*at == '(' && (at == pattern || !strchr("?*+@!", at[-1])) && strchr(at, '|'))
			buf_add_char(&text, '@');
		buf_add_char(&text, (char)(*at == '\\' ? '/' : *at));
	}
	return buf_take(&text);
}

/* Add the patterns without braces that @pattern stands for. False when they are too many. */
static bool expand(const char *pattern, struct strv *globs)
{
	autoclear(strv) queue = { 0 };

	if (strlen(pattern) > PATTERN_MAX)
		return false;
	strv_take(&queue, respell(pattern));
	for (size_t i = 0; i < queue.len && queue.len <= ALTERNATIVES_MAX; i++) {
		char *text = queue.items[i], *close = strchr(text, '}');
		char *open = close ? memrchr(text, '{', (size_t)(close - text)) : NULL;
		autoclear(strv) words = { 0 };

		if (!open) {
			strv_add(globs, text);
			continue;
		}
		*open = *close = '\0';
		add_choices(open + 1, &words);
		strv_each(word, &words)
			strv_addf(&queue, "%s%s%s", text, word, close + 1);
	}
	return queue.len <= ALTERNATIVES_MAX;
}

/* The levels of @glob. False for one that leads out of its folder. */
static bool split_glob(const char *glob, struct strv *parts)
{
	autofree char *plain = path_absolute("/...", glob + strspn(glob, "/"));
	const char *below = path_below(plain, "/...");

	strv_split(parts, below, "/");
	return below;
}

/* "**" stands for any number of folders. */
static bool glob_matches(const char *glob, const struct strv *names)
{
	autoclear(strv) parts = { 0 };
	autofree bool *reached = xcalloc(names->len + 1, sizeof(*reached));

	reached[0] = split_glob(glob, &parts);
	strv_each(part, &parts) {
		if (str_eq(part, "**")) {
			for (size_t i = 1; i <= names->len; i++)
				reached[i] |= reached[i - 1];
			continue;
		}
		for (size_t i = names->len; i > 0; i--)
			reached[i] = reached[i - 1] &&
				     (str_eq(part, names->items[i - 1]) ||
				      fnmatch(part, names->items[i - 1], NAME_FLAGS) == 0);
		reached[0] = false;
	}
	return reached[names->len];
}

/* @unsure is the answer for a pattern past the limits. */
static bool pattern_matches(const char *pattern, const char *path, bool unsure)
{
	autoclear(strv) globs = { 0 };
	autoclear(strv) names = { 0 };

	if (!expand(pattern, &globs))
		return unsure;
	strv_split(&names, path, "/");
	strv_each(glob, &globs)
		if (glob_matches(glob, &names))
			return true;
	return false;
}

/* @pattern after its "!" signs, of which two cancel out. "!(a)" is a pattern of its own. */
static const char *without_signs(const char *pattern, bool *excludes)
{
	size_t signs = strspn(pattern, "!");

	signs -= signs && pattern[signs] == '(';
	*excludes = signs % 2;
	return pattern + signs;
}

bool layout_covers(const struct strv *patterns, const char *path)
{
	const char *exclusion = NULL;
	bool included = false, excludes;

	strv_each(written, patterns) {
		const char *pattern = without_signs(written, &excludes);

		if (!pattern_matches(pattern, path, !excludes))
			continue;
		included |= !excludes;
		if (excludes)
			exclusion = pattern;
		else if (exclusion && pattern_matches(exclusion, pattern, true))
			exclusion = NULL;
	}
	return included && !exclusion;
}

/* Add what the NULL-terminated @parts name below @dir. @stars is the levels left for "**". */
static void add_matches(const char *root, const char *dir, const char *const *parts, int stars,
			struct strv *found)
{
	autofree char *path = path_join(root, dir);
	bool any_depth = str_eq(*parts, "**");

	if (!*parts) {
		strv_add(found, dir);
		return;
	}
	if (any_depth)
		add_matches(root, dir, parts + 1, stars, found);
	if (any_depth && !stars)
		return;
	autoclosedir DIR *stream = opendir(path);

	for (struct dirent *entry; stream && (entry = tree_next(stream));) {
		if ((entry->d_type == DT_REG && (any_depth || parts[1])) ||
		    str_eq(entry->d_name, "node_modules") ||
		    fnmatch(any_depth ? "*" : *parts, entry->d_name, NAME_FLAGS) != 0)
			continue;
		autofree char *below = xasprintf("%s%s%s", dir, *dir ? "/" : "", entry->d_name);

		add_matches(root, below, parts + !any_depth, stars - any_depth, found);
	}
}

void layout_glob(const char *root, const char *pattern, struct strv *found)
{
	autoclear(strv) globs = { 0 };

	expand(pattern, &globs);
	strv_each(glob, &globs) {
		autoclear(strv) parts = { 0 };

		if (split_glob(glob, &parts) && parts.len <= MEMBER_MAX_DEPTH)
			add_matches(root, "", strv_words(&parts), 2, found);
	}
}

void layout_members(const char *root, const struct manifest_format *format, struct strv *dirs)
{
	autoclear(strv) patterns = { 0 };
	autoclear(strv) found = { 0 };
	bool excludes;

	format->members(root, &patterns);
	strv_each(written, &patterns) {
		const char *pattern = without_signs(written, &excludes);

		if (!excludes)
			layout_glob(root, pattern, &found);
	}
	strv_each(below, &found) {
		autofree char *path = path_join(root, below);

		if (file_is_dir(path))
			strv_add(dirs, below);
	}
}
