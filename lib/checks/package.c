#include "lib/checks/package.h"

#include <ctype.h>
#include <fnmatch.h>

#include "lib/base/mem.h"
#include "lib/base/str.h"
#include "lib/base/url.h"

/* Printable ASCII with no space, so that it is safe as a field of a line. */
static bool is_word(const char *text, size_t max)
{
	size_t len = 0;

	while (text && text[len] > ' ' && text[len] < 0x7f)
		len++;
	return len && len <= max && !text[len];
}

/* PEP 503: case does not count, nor which run of "-", "_" and "." parts two words. */
static char *fold_python_name(const char *name)
{
	struct buf out = { 0 };

	for (size_t i = 0; name[i]; i++)
		if (!strchr("-_.", name[i]))
			buf_add_char(&out, (char)tolower((unsigned char)name[i]));
		else if (!out.len || out.data[out.len - 1] != '-')
			buf_add_char(&out, '-');
	return buf_take(&out);
}

char *package_name(enum ecosystem ecosystem, const char *name)
{
	if (!is_word(name, PACKAGE_WORD_MAX) || strpbrk(name, "\"#%:?\\"))
		return NULL;
	if (ecosystem == ECOSYSTEM_PYPI)
		return isalnum((unsigned char)*name) && !strpbrk(name, "/@")
			       ? fold_python_name(name)
			       : NULL;

	const char *slash = strchr(name, '/');
	const char *last = *name == '@' && slash ? slash + 1 : name;

	if (ecosystem != ECOSYSTEM_NPM || strpbrk(last, "/@") || str_in(last, WORDS("", ".", "..")))
		return NULL;
	return xstrdup(name);
}

char *package_label(const struct package *package)
{
	return xasprintf("%s%s%s", package->name, package->ecosystem == ECOSYSTEM_PYPI ? "==" : "@",
			 package->version);
}

bool package_in_scopes(const struct package *package, const struct strv *scopes)
{
	strv_each(scope, scopes)
		if (str_starts(str_after(package->name, scope), "/"))
			return true;
	return false;
}

bool package_listed(const struct strv *patterns, enum ecosystem ecosystem, const char *name)
{
	strv_each(pattern, patterns) {
		autofree char *folded =
			ecosystem == ECOSYSTEM_PYPI ? fold_python_name(pattern) : NULL;

		if (fnmatch(folded ? folded : pattern, name, FNM_CASEFOLD) == 0)
			return true;
	}
	return false;
}

struct package *packages_add(struct packages *set, enum ecosystem ecosystem, const char *name,
			     const char *version)
{
	autofree char *spelled = package_name(ecosystem, name);

	if (!spelled || !is_word(version, PACKAGE_WORD_MAX))
		return NULL;

	autofree char *key = xasprintf("%s %s %s", ecosystem_names[ecosystem], spelled, version);
	struct package *package = table_get(&set->table, key, sizeof(*package));

	if (!package->name) {
		package->ecosystem = ecosystem;
		package->name = take_ptr(&spelled);
		package->version = xstrdup(version);
	}
	return package;
}

const struct package *packages_find(const struct packages *set, enum ecosystem ecosystem,
				    const char *name, const char *version)
{
	if (!version)
		return NULL;

	autofree char *key = xasprintf("%s %s %s", ecosystem_names[ecosystem], name, version);

	return table_find(&set->table, key);
}

bool packages_have_name(const struct packages *set, enum ecosystem ecosystem, const char *name)
{
	packages_each(package, set)
		if (package->ecosystem == ecosystem && str_eq(package->name, name))
			return true;
	return false;
}

static char *copy_url(const char *url)
{
	bool web = str_starts(url, "https://") || str_starts(url, "http://");

	return web && is_word(url, URL_MAX) ? xstrndup(url, strcspn(url, "#")) : NULL;
}

void package_locate(struct package *package, const char *url, const char *registry)
{
	if (!package->url && (package->url = copy_url(url)))
		package->registry = copy_url(registry);
}

void packages_format(const struct packages *set, struct buf *out)
{
	packages_each(package, set) {
		buf_add_str(out, package->key);
		if (package->url)
			buf_addf(out, " %s", package->url);
		if (package->registry)
			buf_addf(out, " %s", package->registry);
		buf_add_char(out, '\n');
	}
}

void packages_parse(struct packages *set, const char *text)
{
	autofree char *copy = xstrdup(text);

	for (char *rest = copy, *line; (line = strsep(&rest, "\n"));) {
		int ecosystem = str_index(strsep(&line, " "), ecosystem_names);
		const char *name = strsep(&line, " ");
		const char *version = strsep(&line, " ");
		const char *url = strsep(&line, " ");
		struct package *package =
			ecosystem > 0 ? packages_add(set, ecosystem, name, version) : NULL;

		if (!package)
			continue;
		package_locate(package, url, line);
		package->public |= str_eq(url, PACKAGE_PUBLIC);
	}
}

static void release(void *record)
{
	struct package *package = record;

	free(package->name);
	free(package->version);
	free(package->url);
	free(package->registry);
}

void packages_clear(struct packages *set)
{
	table_release(&set->table, release);
}
