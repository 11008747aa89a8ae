#include "launcher/verify/secrets.h"

#include "lib/base/dirs.h"
#include "lib/base/env.h"
#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/secret.h"
#include "lib/base/str.h"
#include "lib/base/text.h"
#include "lib/base/tree.h"
#include "shims/package_files.h"

/* A shorter value, such as "true", would blot out ordinary words. */
#define SECRET_MIN_BYTES 8
#define SECRETS_MAX 1000
#define FILE_MAX_BYTES (1 << 20)

static void add(struct strv *secrets, const char *text, size_t len)
{
	autofree char *secret = xstrndup(text, len);

	if (len >= SECRET_MIN_BYTES && secrets->len < SECRETS_MAX)
		strv_add_new(secrets, secret);
}

/* Of a URL only the password counts, or the token that stands where the user's name would. */
static void add_userinfo(struct strv *secrets, const char *value)
{
	size_t len;

	for (const char *login = value; (login = secret_find_login(login, &len)); login += len) {
		const char *colon = memchr(login, ':', len);
		const char *start = colon ? colon + 1 : login;

		add(secrets, start, (size_t)(login + len - start));
	}
}

static void add_value(struct strv *secrets, const char *name, const char *value)
{
	/* SSH_AUTH_SOCK and TOKEN_FILE name a place, which stack traces may share. */
	if (secret_is_name(name) && !(*value == '/' && access(value, F_OK) == 0))
		add(secrets, value, strlen(value));
	add_userinfo(secrets, value);
}

static char *unquote(char *value)
{
	char *close = *value && strchr("\"'`", *value) ? strchr(value + 1, *value) : NULL;
	char *end = close ? close : strstr(value, " #");

	if (end)
		*end = '\0';
	return close ? value + 1 : str_trim(value);
}

void secrets_from_lines(char *text, struct strv *secrets)
{
	while (text) {
		char *value = strsep(&text, "\r\n");
		const char *name = str_trim(strsep(&value, "="));

		if (value)
			add_value(secrets, name, unquote(str_trim(value)));
	}
}

static void add_text(struct buf *text, struct strv *secrets)
{
	if (text_normalize(text))
		secrets_from_lines(text->data, secrets);
}

static void add_folder(const char *folder, struct strv *secrets)
{
	autoclosedir DIR *stream = tree_open(AT_FDCWD, folder);

	for (const struct dirent *entry; stream && (entry = tree_next(stream));) {
		autoclear(buf) text = { 0 };

		if (str_matches(entry->d_name, WORDS(".env*", LOGINS_FILE)) &&
		    !str_matches(entry->d_name, WORDS("*example", "*sample", "*template")) &&
		    file_read_inside(dirfd(stream), entry->d_name, FILE_MAX_BYTES, &text, NULL) ==
			    0)
			add_text(&text, secrets);
	}
}

void secrets_collect(const struct project *project, struct strv *secrets)
{
	autofree char *logins = path_join(dirs_home(), LOGINS_FILE);
	autofree char *folder = xstrdup(project->cwd);
	autoclear(buf) text = { 0 };

	for (char **assignment = environ; *assignment; assignment++) {
		autofree char *name = env_name(*assignment);
		const char *value = strchr(*assignment, '=');

		if (value)
			add_value(secrets, name, value + 1);
	}
	if (file_read(AT_FDCWD, logins, FILE_MAX_BYTES, &text, NULL) == 0)
		add_text(&text, secrets);
	do
		add_folder(folder, secrets);
	while (path_up(folder) && path_within(folder, project->root));
}
