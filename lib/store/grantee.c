#include "lib/store/grantee.h"

#include <ctype.h>

#include "lib/base/mem.h"
#include "lib/base/str.h"
#include "lib/base/text.h"

const char *const grantee_words[] = {
	[GRANTEE_ALL] = "",	     [GRANTEE_TOOL] = "tool",	    [GRANTEE_PACKAGE] = "package",
	[GRANTEE_SCRIPT] = "script", [GRANTEE_SCRIPTS] = "scripts", NULL,
};

static bool is_tool_name(const char *name)
{
	for (const char *c = name; *c; c++)
		if (!isalnum((unsigned char)*c) && !strchr(c == name ? "@/-_.~+!" : "/-_.~+!", *c))
			return false;
	return true;
}

static bool is_package_name(const char *name)
{
	for (enum ecosystem each = ECOSYSTEM_FIRST; each < ECOSYSTEM_COUNT; each++)
		if (ecosystem_row(each)->is_name(name))
			return *name != '-' && is_tool_name(name);
	return false;
}

static bool is_script_name(const char *name)
{
	for (size_t at = 0, len; name[at]; at += len)
		if (!(len = text_printable(name + at)))
			return false;
	return *name != '-' && !strpbrk(name, "*?");
}

static const struct name_rule {
	bool (*fits)(const char *name);
	const char *wanted;
} name_rules[] = {
	[GRANTEE_TOOL] = { is_tool_name, "one package's name, with no version or pattern" },
	[GRANTEE_PACKAGE] = { is_package_name, "one package's name, with no version or pattern" },
	[GRANTEE_SCRIPT] = { is_script_name, "one script's name, with no pattern" },
	[GRANTEE_SCRIPTS] = { 0 },
};

int grantee_parse(struct grantee *grantee, enum grantee_kind kind, const char *text,
		  struct error *err)
{
	const struct name_rule *rule = &name_rules[kind];

	*grantee = (struct grantee){ .kind = kind };
	if (!rule->fits)
		return *text ? error_set(err, "takes no name") : 0;

	const char *colon = kind == GRANTEE_SCRIPT ? NULL : strchr(text, ':');
	autofree char *prefix = colon ? xstrndup(text, (size_t)(colon - text)) : NULL;

	grantee->ecosystem = ecosystem_find(prefix);

	const char *name = colon && grantee->ecosystem ? colon + 1 : text;

	if (!*name || strlen(name) > ECOSYSTEM_WORD_MAX || !rule->fits(name))
		return error_set(err, "takes %s, not \"%.80s\"", rule->wanted, text);
	grantee->name =
		kind == GRANTEE_PACKAGE ? grantee_package(grantee->ecosystem, name) : xstrdup(name);
	if (kind == GRANTEE_PACKAGE)
		grantee->ecosystem = ECOSYSTEM_NONE;
	return 0;
}

char *grantee_package(enum ecosystem ecosystem, const char *name)
{
	if (ecosystem <= ECOSYSTEM_FIRST)
		return xstrdup(name);
	autofree char *folded = ecosystem_row(ecosystem)->fold(name);

	return str_lower(xasprintf("%s:%s", ecosystem_row(ecosystem)->name, folded));
}

struct grantee grantee_copy(const struct grantee *grantee)
{
	return (struct grantee){ grantee->kind, xstrdup(grantee->name), grantee->ecosystem };
}

void grantee_clear(struct grantee *grantee)
{
	free(grantee->name);
	*grantee = (struct grantee){ 0 };
}

bool grantee_same(const struct grantee *a, const struct grantee *b)
{
	if (a->kind != b->kind || (a->ecosystem && b->ecosystem && a->ecosystem != b->ecosystem))
		return false;
	if (!a->name || !b->name)
		return a->name == b->name;
	if (a->kind != GRANTEE_TOOL)
		return str_eq(a->name, b->name);

	const struct ecosystem_row *row = ecosystem_row(a->ecosystem ?: b->ecosystem);
	autofree char *first = row->fold(a->name);
	autofree char *second = row->fold(b->name);

	return str_eq(first, second);
}

bool grantee_covers(const struct grantee *grantee, const struct grantee *code)
{
	return grantee->kind == GRANTEE_ALL || grantee_same(grantee, code) ||
	       (grantee->kind == GRANTEE_SCRIPTS && code->kind == GRANTEE_SCRIPT);
}

static char *typed_name(const struct grantee *grantee)
{
	if (!grantee->ecosystem)
		return xstrdup(grantee->name);

	autofree char *prefix = str_lower(xstrdup(ecosystem_row(grantee->ecosystem)->name));

	return xasprintf("%s:%s", prefix, grantee->name);
}

void grantee_flags(const struct grantee *grantee, struct strv *words)
{
	if (grantee->kind)
		strv_addf(words, "--%s", grantee_words[grantee->kind]);
	if (grantee->name)
		strv_take(words, typed_name(grantee));
}

char *grantee_heading(const struct grantee *grantee)
{
	const char *word = grantee_words[grantee->kind];
	autofree char *name = typed_name(grantee);

	if (!name)
		return grantee->kind ? xasprintf("[%s]", word) : xstrdup("");

	const char *quote = strpbrk(name, " ,]") ? "\"" : "";

	return xasprintf("[%s %s%s%s]", word, quote, name, quote);
}

void grantee_encode(const struct grantee *grantee, cJSON *object)
{
	if (grantee->name)
		cJSON_AddStringToObject(object, grantee_words[grantee->kind], grantee->name);
	else if (grantee->kind)
		cJSON_AddTrueToObject(object, grantee_words[grantee->kind]);
	if (grantee->ecosystem)
		cJSON_AddStringToObject(object, "ecosystem",
					ecosystem_row(grantee->ecosystem)->name);
}

bool grantee_decode(struct grantee *grantee, const cJSON *object)
{
	*grantee =
		(struct grantee){ .ecosystem = ecosystem_find(json_string(object, "ecosystem")) };
	for (enum grantee_kind kind = GRANTEE_TOOL; grantee_words[kind]; kind++) {
		const cJSON *member = json_get(object, grantee_words[kind]);

		if (!member)
			continue;
		if (grantee->kind ||
		    !(name_rules[kind].fits ? cJSON_IsString : cJSON_IsTrue)(member))
			return false;
		grantee->kind = kind;
		grantee->name = xstrdup(cJSON_GetStringValue(member));
	}
	return grantee->ecosystem || !json_get(object, "ecosystem");
}
