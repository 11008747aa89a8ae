#include "lib/base/dirs.h"

#include <limits.h>
#include <pwd.h>

#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"

/* Each is worked out on first use: a direct command needs few of them. */

static char *home, *config, *state, *cache, *self, *prefix;

int dirs_init(struct error *err)
{
	char program[PATH_MAX] = "";

	const char *given_home = getenv("HOME");

	if (!str_starts(given_home, "/")) {
		const struct passwd *user = getpwuid(getuid());

		given_home = user ? user->pw_dir : NULL;
	}
	if (!str_starts(given_home, "/"))
		return error_exit(err, STATUS_BAD_CONFIG, "set HOME to an absolute path");
	if (readlink("/proc/self/exe", program, sizeof(program) - 1) < 0)
		return error_errno(err, "cannot find this program: /proc/self/exe");
	char **known[] = { &home, &config, &state, &cache, &self, &prefix };

	array_each(path, known, ARRAY_LEN(known))
		free(take_ptr(*path));
	home = dirs_resolve(given_home);
	self = xstrdup(program);
	return 0;
}

char *dirs_resolve(const char *path)
{
	autofree char *whole = path_absolute("/", path);

	if (*path == '/' && file_is_exact(path))
		return take_ptr(&whole);
	char *real = realpath(path, NULL);

	if (real)
		return real;
	autofree char *existing = xstrdup(whole);

	while (path_up(existing) && !(real = realpath(existing, NULL)))
		;
	if (!real)
		return take_ptr(&whole);
	char *resolved = path_join(real, path_below(whole, existing));

	free(real);
	return resolved;
}

char *dirs_xdg(const char *variable, const char *fallback)
{
	const char *value = getenv(variable);

	return str_starts(value, "/") ? path_absolute("/", value) : path_join(home, fallback);
}

static const char *own_folder(char **known, const char *variable, const char *fallback)
{
	if (!*known) {
		autofree char *base = dirs_xdg(variable, fallback);
		autofree char *path = path_join(base, "nvx");

		*known = dirs_resolve(path);
	}
	return *known;
}

const char *dirs_home(void)
{
	return home;
}

const char *dirs_config(void)
{
	return own_folder(&config, "XDG_CONFIG_HOME", ".config");
}

const char *dirs_state(void)
{
	return own_folder(&state, "XDG_STATE_HOME", ".local/state");
}

const char *dirs_cache(void)
{
	return own_folder(&cache, "XDG_CACHE_HOME", ".cache");
}

const char *dirs_self(void)
{
	return self;
}

const char *dirs_prefix(void)
{
	if (!prefix) {
		prefix = path_parent(self);
		if (str_ends(prefix, "/libexec/nvx"))
			path_up(prefix);
		path_up(prefix);
	}
	return prefix;
}

void dirs_on_path(struct strv *folders)
{
	autoclear(strv) given = { 0 };

	strv_split(&given, getenv("PATH"), ":");
	strv_each(folder, &given)
		if (*folder == '/')
			strv_take(folders, dirs_resolve(folder));
}
