#include "shims/grammar/runner.h"

#include "lib/base/mem.h"
#include "lib/base/str.h"
#include "shims/grammar/words.h"
#include "shims/manager.h"

#define ALPHANUMERIC "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

static size_t name_part(const char *text)
{
	return strspn(text, ALPHANUMERIC) ? strspn(text, ALPHANUMERIC "-_.") : 0;
}

static bool has_ending(const char *spec, const char *endings)
{
	size_t len = strlen(spec);

	for (struct word ending; words_next(&endings, &ending);)
		if (len >= ending.len &&
		    strncasecmp(spec + len - ending.len, ending.text, ending.len) == 0)
			return true;
	return false;
}

size_t runner_npm_name(const char *spec)
{
	const char *name = spec;
	const char *end;

	if (*spec == '@') {
		name += 1 + name_part(spec + 1);
		if (name == spec + 1 || *name++ != '/')
			return 0;
	}
	end = name + name_part(name);
	if (end == name || (*end && *end != '@'))
		return 0;
	if (*end && (end[1] == '.' || end[1 + strspn(end + 1, ALPHANUMERIC ".-+_^~<>=*| ")]))
		return 0;
	if (has_ending(spec, ".tgz .tar .tar.gz"))
		return 0;
	return (size_t)(end - spec);
}

size_t runner_pypi_name(const char *spec)
{
	const char *rest = spec + name_part(spec);

	if (rest[strspn(rest, ALPHANUMERIC "[],@.-+_!~<>=* ")] || strstr(rest, "@.") ||
	    strstr(rest, " .") || has_ending(spec, ".whl .zip .tgz .tar .gz .bz2 .xz .zst .py"))
		return 0;
	return (size_t)(rest - spec);
}

void runner_add_packages(struct cmdline *cmdline, const char *name)
{
	strv_each(option, &cmdline->options) {
		const char *value = str_after(str_after(option, name), "=");

		if (value)
			strv_add(&cmdline->packages, value);
	}
}

static bool has_only(const struct cmdline *cmdline, const char *names, const char *more_names)
{
	strv_each(option, &cmdline->options) {
		autofree char *name = xstrndup(option, strcspn(option, "="));

		if (!words_have(names, name) && !words_have(more_names, name))
			return false;
	}
	return true;
}

void runner_read_as(struct parser *parser, const char *harmless, const char *package_flag,
		    size_t (*read_name)(const char *spec))
{
	struct cmdline *cmdline = parser->cmdline;
	const char *program = cmdline->operands.len ? cmdline->operands.items[0] : NULL;
	bool named_by_flag;
	size_t len;

	parser_decide(parser, DOES_EXEC);
	if (!program)
		program = parser_program(parser);
	runner_add_packages(cmdline, package_flag);
	named_by_flag = cmdline->packages.len > 0;
	if (!program)
		return;
	if (!named_by_flag)
		strv_add(&cmdline->packages, program);
	if (cmdline->packages.len > 1 || !has_only(cmdline, package_flag, harmless))
		return;
	len = read_name(cmdline->packages.items[0]);
	if (!len)
		return;
	cmdline->tool = xstrndup(cmdline->packages.items[0], len);
	/* The project's own copy of a manager would install, and pass no shim. */
	cmdline->tool_is_bare = !named_by_flag && !program[len] && !manager_find(program);
}

void runner_read(struct parser *parser, const char *harmless)
{
	runner_read_as(parser, harmless, "package", runner_npm_name);
}

/* "app" is create-app, "@scope/app" is @scope/create-app, and "@scope" is @scope/create. */
static char *initializer_package(const char *spec)
{
	int scope = *spec == '@' ? 1 + (int)strcspn(spec + 1, "/@") : 0;

	if (!scope)
		return xasprintf("create-%s", spec);
	if (spec[scope] == '/')
		return xasprintf("%.*s/create-%s", scope, spec, spec + scope + 1);
	return xasprintf("%.*s/create%s", scope, spec, spec + scope);
}

void runner_read_initializer(struct parser *parser)
{
	const char *spec;
	autofree char *package = NULL;

	parser_decide(parser, DOES_CREATE);
	spec = parser_program(parser);
	if (!spec)
		return;
	package = initializer_package(spec);
	strv_add(&parser->cmdline->packages, runner_npm_name(package) ? package : spec);
}
