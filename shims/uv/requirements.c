#include "shims/uv/requirements.h"

#include "lib/base/mem.h"
#include "lib/base/str.h"
#include "shims/uv/script.h"
#include "shims/uv/uv.h"

#define BLANKS " \t"
#define SCRIPTS WORDS("*.py", "*.pyw")

/* Flags and variables, as rules spell them. */
#define NAMING_KEYS                                                                                \
	"requirement* withrequirements constraint* buildconstraint* override* exclude excludes"

static const struct {
	const char *option;
	const char *key;
} options[] = {
	{ "--index-url", "index-url" },
	{ "-i", "index-url" },
	{ "--extra-index-url", "extra-index-url" },
	{ "--find-links", "find-links" },
	{ "-f", "find-links" },
	{ "--requirement", "include" },
	{ "-r", "include" },
	{ "--constraint", "include" },
	{ "-c", "include" },
};

/* A value ends with its line or at a comment, and may be in quotes. */
static void add_option(cJSON *tree, const char *key, const char *text)
{
	autofree char *copy = xstrdup(text + strspn(text, BLANKS "="));
	char *value = copy;

	if (*value == '"' || *value == '\'') {
		*strchrnul(value + 1, *value) = '\0';
		value++;
	} else {
		*strchrnul(value, '#') = '\0';
	}
	cJSON_AddItemToArray(json_get(tree, key) ?: cJSON_AddArrayToObject(tree, key),
			     cJSON_CreateString(str_trim(value)));
}

static cJSON *parse_requirements(const char *text, size_t len, struct error *err)
{
	autofree char *copy = xstrndup(text, len);
	cJSON *tree = cJSON_CreateObject();

	(void)err;
	for (char *rest = copy, *line; (line = strsep(&rest, "\n"));) {
		array_each(row, options, ARRAY_LEN(options)) {
			const char *value = str_after(line + strspn(line, BLANKS), row->option);

			if (value)
				add_option(tree, row->key, value);
		}
	}
	return tree;
}

const struct config_format requirements_format = { .parse = parse_requirements, .expands = true };
const struct config_format script_format = { .parse = script_parse };

static void list_inputs(const struct config_reader *reading, struct strv *names)
{
	const struct cmdline *cmdline = &reading->job->cmdline;

	if (str_in(cmdline->verb, WORDS("pip sync", "pip compile")))
		strv_add_all(names, strv_words(&cmdline->operands));
	array_each(finding, reading->findings, reading->finding_count) {
		enum source_kind kind = finding->origin->source->kind;

		if (finding->origin->config == &uv_config && kind <= SOURCE_VARIABLES &&
		    key_fits(finding->key, NAMING_KEYS))
			strv_split(names, finding->value, kind == SOURCE_FLAGS ? "" : " ");
	}
}

void requirements_list(const struct config_reader *reading, struct strv *names)
{
	autoclear(strv) inputs = { 0 };

	list_inputs(reading, &inputs);
	strv_each(name, &inputs)
		if (!str_matches(name, SCRIPTS) && !str_matches(name, WORDS("*.toml", "*.cfg")))
			strv_add(names, name);
}

void requirements_list_scripts(const struct config_reader *reading, struct strv *names)
{
	const struct cmdline *cmdline = &reading->job->cmdline;
	const char *script = cmdline_option(cmdline, "script");
	const char *first = *strv_words(&cmdline->operands);
	autoclear(strv) inputs = { 0 };

	if (script && !str_eq(script, "true"))
		strv_add(names, script);
	else if (first && (script || str_matches(first, SCRIPTS)))
		strv_add(names, first);
	list_inputs(reading, &inputs);
	strv_each(name, &inputs)
		if (str_matches(name, SCRIPTS))
			strv_add_new(names, name);
}
