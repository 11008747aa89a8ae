#include "launcher/commands/grant_words.h"

#include "lib/base/mem.h"
#include "lib/base/str.h"
#include "lib/base/text.h"
#include "lib/policy/values.h"

const struct policy_key *grant_words_key(const char *kind, struct error *err)
{
	const struct policy_key *found = NULL;
	autoclear(strv) kinds = { 0 };

	/* Of two settings that one kind adds to, the later takes fewer forms of value. */
	key_each(key) {
		if (str_eq(key->grant, kind))
			found = key;
		if (key->grant)
			strv_add_new(&kinds, key->grant);
	}

	autofree char *known = strv_join(&kinds, ", ");

	if (!found)
		error_exit(err, STATUS_USAGE, "unknown kind of grant \"%s\" (use one of: %s)", kind,
			   known);
	return found;
}

char *grant_words_value(const char *kind, const char *text, const char *cwd, struct error *err)
{
	const struct policy_key *key = grant_words_key(kind, err);
	char *value = key ? key_spell(key, text, cwd, err) : NULL;

	if (!value)
		error_default(err, STATUS_USAGE);
	return value;
}

int grant_words_tool(struct grant *grant, char *text, struct error *err)
{
	char *colon = strchr(text, ':');
	autofree char *prefix = colon ? xstrndup(text, (size_t)(colon - text)) : NULL;

	grant->ecosystem = ecosystem_find(prefix);
	grant->tool = grant->ecosystem ? colon + 1 : text;

	autofree char *name = value_package(grant->tool, NULL, NULL);

	if (!name || strchr(name, '*'))
		return error_exit(
			err, STATUS_USAGE,
			"--tool takes one package's name, with no version or pattern, not \"%s\"",
			text);
	return 0;
}

char *grant_words_show(const struct grant *grant, bool global)
{
	autofree char *value = text_quote(grant->value);
	autofree char *ecosystem =
		str_lower(grant->ecosystem ? xasprintf("%s:", ecosystem_row(grant->ecosystem)->name)
					   : xstrdup(""));

	return xasprintf("%s %s%s%s%s%s", grant->kind, value, grant->tool ? " --tool " : "",
			 ecosystem, grant->tool ? grant->tool : "", global ? " --global" : "");
}
