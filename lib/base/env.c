#include "lib/base/env.h"

#include "lib/base/mem.h"
#include "lib/base/secret.h"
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

bool env_is_secret(const char *assignment)
{
	autofree char *name = env_name(assignment);

	return secret_is_name(name) || secret_has_login(assignment);
}
