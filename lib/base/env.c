#include "lib/base/env.h"

#include "lib/base/mem.h"
#include "lib/base/str.h"

/* The position of the variable whose name is the first @len bytes of @name, or the length. */
static size_t find(const struct strv *env, const char *name, size_t len)
{
	size_t i = 0;

	while (i < env->len &&
	       (strncmp(env->items[i], name, len) != 0 || env->items[i][len] != '='))
		i++;
	return i;
}

const char *env_get(const struct strv *env, const char *name)
{
	size_t i = find(env, name, strlen(name));

	return i < env->len ? env->items[i] + strlen(name) + 1 : NULL;
}

static void take(struct strv *env, char *assignment)
{
	size_t i = find(env, assignment, strcspn(assignment, "="));

	if (i == env->len) {
		strv_take(env, assignment);
		return;
	}
	free(env->items[i]);
	env->items[i] = assignment;
}

void env_set(struct strv *env, const char *name, const char *value)
{
	take(env, xasprintf("%s=%s", name, value));
}

void env_put(struct strv *env, const char *assignment)
{
	take(env, xstrdup(assignment));
}

char *env_name(const char *assignment)
{
	return xstrndup(assignment, strcspn(assignment, "="));
}

/* Any userinfo counts: a token often stands where the user's name would. */
bool env_has_url_login(const char *value)
{
	for (const char *url = value; (url = strstr(url, "://")); url += 3)
		if (url[3 + strcspn(url + 3, "@/?# ")] == '@' && !str_starts(url, "://git@"))
			return true;
	return false;
}

bool env_is_secret(const char *assignment)
{
	static const char *const patterns[] = {
		"*token*",	"*secret*", "*password*",  "*passwd*",	      "*passphrase*",
		"*credential*", "*apikey*", "*_key",	   "*_key_*",	      "*-key",
		"*_auth",	"*_auth_*", "*authident*", "*authorization*", "*_pass",
		"*_pat",	"*_otp",    "*_dsn",	   "*cookie*",	      "*webhook*",
		NULL,
	};
	autofree char *name = str_lower(env_name(assignment));

	return str_matches(name, patterns) || env_has_url_login(assignment);
}
