#include "shims/config/trust_request.h"

#include "lib/base/env.h"
#include "lib/base/mem.h"
#include "lib/base/str.h"
#include "lib/base/text.h"
#include "shims/config/value.h"

/* `nvx trust` finds a file that a command named from the file's own folder. */
static char *fix_for(const struct config_reader *reading, const struct config_origin *origin)
{
	autofree char *dir = text_quote(origin->dir);

	return origin->source->kind == SOURCE_NAMED && !str_eq(origin->dir, reading->job->cwd)
		       ? xasprintf("(cd %s && nvx trust)", dir)
		       : xstrdup("nvx trust");
}

bool trust_request_at(struct config_reader *reading, enum notice_level level,
		      const struct config_origin *origin, const char *format, ...)
{
	struct notices *notices = &reading->job->notices;
	va_list args;

	if (origin->author == AUTHOR_USER)
		return true;
	va_start(args, format);
	autofree char *what = xvasprintf(format, args);
	va_end(args);
	autofree char *text = xasprintf("%s: %s", origin->name, what);
	int shown = (int)strcspn(text, "\n");

	if (origin->author == AUTHOR_SCRIPT) {
		notice_add(notices, NOTICE_VERBOSE, "setting_inherited", NULL, NULL,
			   "left out, since a project may have set it: %.*s", shown, text);
		return false;
	}
	strv_add_new(&reading->claims, text);
	if (strv_has(&reading->approved, text))
		return true;
	autofree char *fix = fix_for(reading, origin);

	notice_add(notices, reading_is_own(reading, origin->config) ? level : NOTICE_VERBOSE,
		   "setting_untrusted", origin->name, fix, "not trusted yet: %.*s", shown, text);
	return false;
}

char *trust_request_file(const char *stored)
{
	return xstrndup(stored, strcspn(stored, ":"));
}

void trust_request_variables(struct config_reader *reading, const struct config_origin *origin,
			     const char *text, bool secret)
{
	struct strv *env = &reading->sandbox->env;
	autoclear(strv) names = { 0 };

	if (text && origin->author == AUTHOR_PROJECT)
		value_variables(text, origin->source->format, &names);
	strv_each(name, &names) {
		const char *value = getenv(name);

		if (!value || env_get(env, name))
			continue;
		autofree char *plain = value_without_userinfo(value);

		env_set(env, name, secret && *value ? PLACEHOLDER : plain);
	}
}
