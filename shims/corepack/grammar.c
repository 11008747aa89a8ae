/* How corepack reads its command line: the first word is a manager to run, or its own command. */
#include "lib/base/mem.h"
#include "lib/base/str.h"
#include "shims/corepack/corepack.h"
#include "shims/grammar/runner.h"
#include "shims/grammar/words.h"

#define MANAGERS "npm npx pnpm pnpx pn pnx yarn yarnpkg"

static const struct verb verbs[] = {
	{ "use", DOES_SET_UP, "" },
	{ "up", DOES_SET_UP, "" },
	{ "install", DOES_TOOLCHAIN, "prepare hydrate" },
	{ "pack", DOES_TOOLCHAIN, "" },
	{ "enable", DOES_CONFIG, "" },
	{ "disable", DOES_CONFIG, "" },
	{ "cache", DOES_CONFIG, "" },
};

static const struct grammar grammar = {
	.switches = "activate all cache-only global help json version",
	.valued = "install-directory",
	.optional = "output",
	.shorts = "g=global h=help o=output v=version",
	GRAMMAR_VERBS(verbs),
};

void corepack_classify(struct parser *parser)
{
	const char *first = parser_peek(parser) ? parser_peek(parser) : "";
	const char *name = parser_keep(parser, xstrndup(first, strcspn(first, "@")));

	parser->grammar = &grammar;
	if (words_have(MANAGERS, name) && runner_npm_name(first)) {
		parser_take(parser);
		parser_as(parser, name);
	} else if (*first != '-' && strchr(first, '@')) {
		parser_decide(parser,
			      DOES_EXEC); /* A manager from a URL, or one that nvx does not know. */
	} else {
		parser_finish(parser, parser_verb(parser));
	}
}
