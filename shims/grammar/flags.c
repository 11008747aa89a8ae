/* Reading flags as the managers' two kinds of option parser do. */
#include "lib/base/mem.h"
#include "lib/base/str.h"
#include "shims/grammar/scan.h"
#include "shims/grammar/words.h"

enum arity { ARITY_UNKNOWN, ARITY_SWITCH, ARITY_OPTIONAL, ARITY_VALUED };

static bool is_flag(const char *word)
{
	return word && word[0] == '-' && word[1];
}

static bool ends_flags(const struct grammar *grammar, const char *word)
{
	if (grammar->dialect == DIALECT_NOPT)
		return is_flag(word) && !word[strspn(word, "-")];
	return str_eq(word, "--");
}

static enum arity arity_of(const struct grammar *grammar, const char *name)
{
	if (words_have(grammar->valued, name))
		return ARITY_VALUED;
	if (words_have(grammar->optional, name))
		return ARITY_OPTIONAL;
	return words_have(grammar->switches, name) ? ARITY_SWITCH : ARITY_UNKNOWN;
}

static void record(struct scan *scan, const char *name, const char *value)
{
	strv_addf(&scan->verdict->options, "%s=%s", name, value);
}

static const char *keep_word(struct scan *scan, struct word word)
{
	return scan_keep(scan, xstrndup(word.text, word.len));
}

static struct word shorthand_for(const struct scan *scan, struct word name)
{
	struct word option = words_value(scan->shorts, name);

	return option.text ? option : words_value(scan->grammar->shorts, name);
}

static bool takes_next(struct scan *scan, enum arity arity)
{
	const char *next = scan_peek(scan);

	if (arity == ARITY_SWITCH || !next || ends_flags(scan->grammar, next))
		return false;
	if (!is_flag(next) && arity != ARITY_UNKNOWN)
		return arity == ARITY_VALUED || !scan_guess(scan);
	if (arity == ARITY_UNKNOWN && is_flag(next) && (scan->settled || scan->grammar->complete))
		return false;
	/* Parsers differ on whether a flag can be the value of another. */
	scan->unsure |= scan->settled && arity == ARITY_VALUED;
	return scan_guess(scan);
}

/* A flag with no "=". One that wants a value and has none is recorded as empty. */
static void read_value(struct scan *scan, const char *name, enum arity arity)
{
	if (takes_next(scan, arity))
		record(scan, name, scan_take(scan));
	else
		record(scan, name, arity >= ARITY_OPTIONAL ? "" : "true");
}

static void read_getopt_letters(struct scan *scan, const char *letters)
{
	for (; *letters; letters++) {
		struct word letter = { letters, 1 };
		struct word known = shorthand_for(scan, letter);
		const char *name = keep_word(scan, known.text ? known : letter);
		enum arity arity = arity_of(scan->grammar, name);
		const char *rest = letters + 1;

		if (!*rest) {
			read_value(scan, name, arity);
		} else if (*rest == '=' || arity >= ARITY_OPTIONAL ||
			   (arity == ARITY_UNKNOWN && scan_guess(scan))) {
			record(scan, name, rest + (*rest == '='));
			return;
		} else {
			record(scan, name, "true");
		}
	}
}

static void read_getopt(struct scan *scan, const char *flag)
{
	if (flag[1] != '-')
		read_getopt_letters(scan, flag + 1);
	else if (strchr(flag, '='))
		strv_add(&scan->verdict->options, flag + 2);
	else if (words_have(scan->valued, flag + 2))
		read_value(scan, flag + 2, ARITY_VALUED);
	else
		read_value(scan, flag + 2, arity_of(scan->grammar, flag + 2));
}

static void push_long(struct scan *scan, struct word option)
{
	scan_push(scan, scan_keep(scan, xasprintf("--%.*s", (int)option.len, option.text)));
}

/* Replace a shorthand, or a run of one-letter ones, by the long flags that it stands for. */
static bool expand_shorthands(struct scan *scan, const char *name)
{
	struct word option = shorthand_for(scan, word_of(name));

	if (option.text) {
		push_long(scan, option);
		return true;
	}
	for (const char *letter = name; *letter; letter++)
		if (!shorthand_for(scan, (struct word){ letter, 1 }).text)
			return false;
	for (size_t i = strlen(name); i-- > 0;)
		push_long(scan, shorthand_for(scan, (struct word){ name + i, 1 }));
	return *name;
}

/* How many flags start with *@name. If that is one, *@name becomes its whole name. */
static size_t complete_name(struct scan *scan, const char **name)
{
	const struct grammar *grammar = scan->grammar;
	struct word match = { 0 };
	size_t count = words_starting(grammar->switches, *name, &match) +
		       words_starting(grammar->valued, *name, &match) +
		       words_starting(grammar->optional, *name, &match);

	if (count == 1)
		*name = keep_word(scan, match);
	return count;
}

static void read_nopt_switch(struct scan *scan, const char *name, bool on)
{
	const char *next = scan_peek(scan);

	if (str_eq(next, "true") || str_eq(next, "false")) {
		on = on == str_eq(scan_take(scan), "true");
	} else if ((str_eq(next, "null") || str_eq(next, "always")) && !scan_guess(scan)) {
		record(scan, name, scan_take(scan));
		return;
	}
	record(scan, name, on ? "true" : "false");
}

/* A flag that is shortened, negated or unknown. Versions differ on what it is, so both are tried.
 */
static void read_nopt_inexact(struct scan *scan, const char *name, bool had_equals)
{
	const struct grammar *grammar = scan->grammar;
	bool negated = false;
	bool on = true;
	struct word shorthand;
	size_t fits = 1;
	enum arity arity;

	for (; strncasecmp(name, "no-", 3) == 0; name += 3) {
		negated = true;
		on = !on;
	}
	if (arity_of(grammar, name) == ARITY_UNKNOWN)
		fits = complete_name(scan, &name) +
		       words_starting(grammar->shorts, name, &shorthand);
	arity = arity_of(grammar, name);

	if (negated) {
		if (arity != ARITY_SWITCH && fits && takes_next(scan, ARITY_UNKNOWN))
			record(scan, name, scan_take(scan));
		else
			read_nopt_switch(scan, name, on);
	} else if (had_equals && !fits && grammar->complete) {
		read_value(scan, name, ARITY_VALUED);
	} else if (takes_next(scan, arity >= ARITY_OPTIONAL || had_equals ? ARITY_OPTIONAL
									  : ARITY_UNKNOWN)) {
		record(scan, name, scan_take(scan));
	} else if (arity >= ARITY_OPTIONAL) {
		record(scan, name, "");
	} else {
		read_nopt_switch(scan, name, true);
	}
}

/* nopt splits at "=" before it knows the flag, so "--json=install" is "--json install". */
static void read_nopt(struct scan *scan, const char *flag)
{
	const char *name = flag + strspn(flag, "-");
	const char *equals = strchr(name, '=');
	enum arity arity;

	if (equals) {
		name = keep_word(scan, (struct word){ name, (size_t)(equals - name) });
		scan_push(scan, equals + 1);
	}
	arity = arity_of(scan->grammar, name);
	if (arity == ARITY_SWITCH)
		read_nopt_switch(scan, name, true);
	else if (arity != ARITY_UNKNOWN)
		read_value(scan, name, equals ? ARITY_VALUED : arity);
	else if (!expand_shorthands(scan, name))
		read_nopt_inexact(scan, name, equals);
}

const char *scan_flags(struct scan *scan)
{
	while (!scan->flags_ended && is_flag(scan_peek(scan))) {
		const char *flag = scan_take(scan);

		if (ends_flags(scan->grammar, flag))
			scan->flags_ended = true;
		else if (scan->grammar->dialect == DIALECT_NOPT)
			read_nopt(scan, flag);
		else
			read_getopt(scan, flag);
	}
	return scan_peek(scan);
}
