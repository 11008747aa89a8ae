/* Finding a word in a manager's table of subcommands. */
#include <ctype.h>

#include "lib/base/buf.h"
#include "lib/base/str.h"
#include "shims/grammar/parser.h"
#include "shims/grammar/words.h"

static const struct verb *verbs_end(const struct grammar *grammar)
{
	return grammar->verbs + grammar->verb_count;
}

/* The last word of @verb if it stands right under @parent (NULL: at the top), else NULL. */
static const char *name_under(const struct verb *verb, const struct verb *parent)
{
	const char *name = verb->name;

	if (parent) {
		name = str_after(name, parent->name);
		if (!name || *name++ != ' ')
			return NULL;
	}
	return strchr(name, ' ') ? NULL : name;
}

static const struct verb *find_exact(const struct grammar *grammar, const struct verb *parent,
				     const char *word)
{
	for (const struct verb *verb = grammar->verbs; verb < verbs_end(grammar); verb++) {
		const char *name = name_under(verb, parent);

		if (name && (str_eq(name, word) || words_have(verb->aliases, word)))
			return verb;
	}
	return NULL;
}

static char *dashed(const char *camel_case)
{
	struct buf name = { 0 };

	for (const char *c = camel_case; *c; c++) {
		if (isupper((unsigned char)*c))
			buf_add_char(&name, '-');
		buf_add_char(&name, (char)tolower((unsigned char)*c));
	}
	return buf_take(&name);
}

/* Which prefixes are unique drifts between versions, so each verb that fits gets a reading. */
static const struct verb *find_shortened(struct parser *parser, const char *word)
{
	const struct grammar *grammar = parser->grammar;
	autofree char *prefix = dashed(word);
	const struct verb *found = find_exact(grammar, NULL, prefix);
	struct word alias;

	if (found || !*prefix)
		return found;
	for (const struct verb *verb = grammar->verbs; verb < verbs_end(grammar); verb++) {
		const char *name = name_under(verb, NULL);

		if (!name ||
		    !(str_starts(name, prefix) || words_starting(verb->aliases, prefix, &alias)))
			continue;
		if (found && !parser_guess(parser))
			break;
		found = verb;
	}
	return found;
}

/* The rows of a verb's second words follow its own. */
static bool has_second_words(const struct grammar *grammar, const struct verb *verb)
{
	return verb + 1 < verbs_end(grammar) && name_under(verb + 1, verb);
}

enum effect parser_verb(struct parser *parser)
{
	const struct grammar *grammar = parser->grammar;
	const char *word = parser_flags(parser);
	const struct verb *verb = word ? find_exact(grammar, NULL, word) : NULL;

	if (!word)
		return DOES_INFO;
	if (!verb && grammar->verb_prefixes)
		verb = find_shortened(parser, word);
	if (!verb)
		return DOES_UNKNOWN;

	parser_take(parser);
	while (has_second_words(grammar, verb) && (word = parser_flags(parser))) {
		const struct verb *second = find_exact(grammar, verb, word);

		if (!second)
			break;
		parser_take(parser);
		verb = second;
	}
	parser->cmdline->verb = verb->name;
	if (verb->effect == DOES_GROUP)
		return word ? DOES_UNKNOWN : DOES_INFO;
	return verb->effect;
}

bool parser_verb_in(const struct parser *parser, const char *names)
{
	return parser->cmdline->verb && words_have(names, parser->cmdline->verb);
}
