#include "lib/base/links.h"

#include <limits.h>

#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"

/* Add @path to @links if it is a link, and return its text. */
static const char *add_link(struct links *links, const char *path)
{
	char text[PATH_MAX];

	if (str_eq(path, links->end) || path_within(path, links->unreached))
		return NULL;
	ssize_t len = readlink(path, text, sizeof(text) - 1);

	if (len > 0 && links->paths.len < LINKS_MAX) {
		strv_add(&links->paths, path);
		strv_take(&links->texts, xstrndup(text, (size_t)len));
		return links->texts.items[links->texts.len - 1];
	}
	if (!links->unreached && (len >= 0 || errno != EINVAL)) {
		links->code = len < 0 ? errno : ELOOP;
		links->unreached = xstrdup(path);
	}
	return NULL;
}

bool links_walk(struct links *links, const char *path)
{
	autofree char *todo = xstrdup(path);

	links->end = xstrdup("/");
	for (char *rest = todo; rest;) {
		autofree char *next = path_absolute(links->end, strsep(&rest, "/"));
		const char *text = add_link(links, next);

		if (!text) {
			free(links->end);
			links->end = take_ptr(&next);
			continue;
		}
		if (*text == '/')
			links->end[1] = '\0';
		rest = xasprintf("%s/%s", text, rest ?: "");
		free(todo);
		todo = rest;
	}
	return !links->unreached;
}

void links_clear(struct links *links)
{
	strv_clear(&links->paths);
	strv_clear(&links->texts);
	free(links->end);
	free(links->unreached);
	*links = (struct links){ 0 };
}
