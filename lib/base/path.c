#include "lib/base/path.h"

#include "lib/base/buf.h"
#include "lib/base/mem.h"
#include "lib/base/str.h"

char *path_join(const char *dir, const char *name)
{
	struct buf path = { 0 };

	buf_add_str(&path, dir);
	if (*dir && *name && !str_ends(dir, "/"))
		buf_add_char(&path, '/');
	buf_add_str(&path, name);
	return buf_take(&path);
}

static void walk(struct buf *out, const char *path)
{
	while (*(path += strspn(path, "/"))) {
		size_t len = strcspn(path, "/");

		if (len == 2 && str_starts(path, "..")) {
			while (out->len && out->data[--out->len] != '/')
				;
			buf_add(out, "", 0);
		} else if (len != 1 || *path != '.') {
			buf_add_char(out, '/');
			buf_add(out, path, len);
		}
		path += len;
	}
}

char *path_absolute(const char *base, const char *path)
{
	struct buf out = { 0 };

	if (*path != '/')
		walk(&out, base);
	walk(&out, path);
	if (!out.len)
		buf_add_char(&out, '/');
	return buf_take(&out);
}

char *path_expand(const char *home, const char *base, const char *path)
{
	if (str_eq(path, "~") || str_starts(path, "~/"))
		return path_absolute(home, path + 1 + strspn(path + 1, "/"));
	return path_absolute(base, path);
}

char *path_abbreviate(const char *home, const char *path)
{
	const char *rest = str_eq(home, "/") ? NULL : path_below(path, home);

	return rest ? path_join("~", rest) : xstrdup(path);
}

bool path_up(char *path)
{
	char *slash = strrchr(path, '/');

	if (!slash || str_eq(path, "/"))
		return false;
	slash[slash == path] = '\0';
	return true;
}

char *path_parent(const char *path)
{
	char *parent = xstrdup(path);

	path_up(parent);
	return parent;
}

const char *path_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

const char *path_below(const char *path, const char *dir)
{
	const char *rest = str_after(path, dir);

	if (!rest || !*dir)
		return NULL;
	if (*rest == '/')
		return rest + 1;
	return !*rest || str_ends(dir, "/") ? rest : NULL;
}

bool path_within(const char *path, const char *dir)
{
	return path_below(path, dir) != NULL;
}
