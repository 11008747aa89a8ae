#include "shims/platform.h"

#include "lib/base/mem.h"
#include "lib/base/str.h"

#ifdef __aarch64__
#define NODE_CPU "arm64"
#define MACHINE "aarch64"
#else
#define NODE_CPU "x64"
#define MACHINE "x86_64"
#endif

static const struct fact {
	const char *name;
	const char *value;
} node_facts[] = {
	{ "os", "linux" },
	{ "cpu", NODE_CPU },
	{ "libc", "glibc" },
}, python_facts[] = {
	{ "sys_platform", "linux" },
	{ "platform_system", "Linux" },
	{ "os_name", "posix" },
	{ "platform_machine", MACHINE },
};

/* @words allow some values, and forbid those that follow a "!". */
static bool list_excludes(const struct strv *words, const char *value)
{
	bool others = false, ours = false;

	strv_each(word, words) {
		if (str_eq(str_after(word, "!"), value))
			return true;
		ours |= str_in(word, WORDS(value, "any"));
		others |= *word != '!';
	}
	return others && !ours;
}

bool platform_fields_exclude(const cJSON *fields)
{
	array_each(fact, node_facts, ARRAY_LEN(node_facts)) {
		autoclear(strv) words = { 0 };

		json_strings(fields, fact->name, &words);
		if (json_string(fields, fact->name))
			strv_add(&words, json_string(fields, fact->name));
		if (list_excludes(&words, fact->value))
			return true;
	}
	return false;
}

bool platform_conditions_exclude(const char *conditions)
{
	autoclear(strv) terms = { 0 };

	strv_split(&terms, conditions, " ()|&");
	array_each(fact, node_facts, ARRAY_LEN(node_facts)) {
		autoclear(strv) words = { 0 };

		strv_each(term, &terms) {
			bool negated = *term == '!';
			const char *value = str_after(str_after(term + negated, fact->name), "=");

			if (value)
				strv_addf(&words, "%s%s", negated ? "!" : "", value);
		}
		if (list_excludes(&words, fact->value))
			return true;
	}
	return false;
}

/* Whether the three @words are a comparison that fails here. */
static bool is_false(char *const *words)
{
	array_each(fact, python_facts, ARRAY_LEN(python_facts))
		if (str_eq(words[0], fact->name))
			return str_eq(words[1], str_eq(words[2], fact->value) ? "!=" : "==");
	return false;
}

bool platform_marker_excludes(const char *marker)
{
	autoclear(strv) words = { 0 };
	bool failed = false; /* The alternative so far. */

	strv_split(&words, marker, " ()'\"");
	for (size_t i = 0; i + 2 < words.len; i++) {
		if (!str_eq(words.items[i], "or"))
			failed |= is_false(words.items + i);
		else if (!failed)
			return false;
		else
			failed = false;
	}
	return failed;
}
