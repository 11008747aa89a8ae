#include "shims/uv/script.h"

#include <errno.h>

#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/str.h"
#include "lib/base/toml.h"

#define OPENING "# /// script"
#define CLOSING "# ///"

/* The first line that is the opening tag and nothing else, or NULL. */
static const char *find_opening(const char *text, size_t len)
{
	const char *end = text + len;

	for (const char *at = text; (at = memmem(at, (size_t)(end - at), OPENING, strlen(OPENING)));
	     at++) {
		const char *after = at + strlen(OPENING);

		if ((at == text || at[-1] == '\n' || at[-1] == '\r') && after < end &&
		    (*after == '\n' || *after == '\r'))
			return at;
	}
	return NULL;
}

/* The next line of *@rest without its "# ", or NULL if it is no such comment. */
static const char *take_comment(char **rest)
{
	char *line = strsep(rest, "\n");

	if (str_ends(line, "\r"))
		line[strlen(line) - 1] = '\0';
	return str_eq(line, "#") ? "" : str_after(line, "# ");
}

/* The block ends at the last closing tag among the comment lines that follow its start. */
cJSON *script_parse(const char *text, size_t len, struct error *err)
{
	const char *opening = find_opening(text, len);

	if (!opening)
		return cJSON_CreateObject();
	autofree char *copy = xstrndup(opening, len - (size_t)(opening - text));
	autoclear(buf) toml = { 0 };
	char *rest = copy;
	size_t end = 0;

	/* An error then names the line of the script. */
	for (const char *at = text; at < opening; at++)
		if (*at == '\n')
			buf_add_char(&toml, '\n');
	strsep(&rest, "\n");
	buf_add_char(&toml, '\n');
	for (const char *line; (line = take_comment(&rest));) {
		if (str_eq(line, str_after(CLOSING, "# ")))
			end = toml.len;
		buf_addf(&toml, "%s\n", line);
	}
	if (end)
		return toml_parse(toml.data, end, err);
	error_set(err, "no \"" CLOSING "\" closes its \"" OPENING "\"");
	return NULL;
}

enum script_needs script_needs(const char *path)
{
	autofree char *lockfile = xasprintf("%s.lock", path);
	autoclear(buf) text = { 0 };
	struct error err = { 0 };

	if (file_read(AT_FDCWD, path, PYTHON_SCRIPT_MAX, &text, &err) < 0)
		return err.code == EFBIG ? SCRIPT_NEEDS_PACKAGES : SCRIPT_HAS_NO_BLOCK;
	if (!find_opening(buf_str(&text), text.len))
		return SCRIPT_HAS_NO_BLOCK;
	autojson cJSON *block = script_parse(text.data, text.len, &err);

	/* With --frozen, uv installs what the lockfile says, whatever the block does. */
	return !block || cJSON_GetArraySize(json_get(block, "dependencies")) ||
			       access(lockfile, F_OK) == 0
		       ? SCRIPT_NEEDS_PACKAGES
		       : SCRIPT_NEEDS_NOTHING;
}
