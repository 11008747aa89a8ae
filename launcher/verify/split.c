#include "launcher/verify/split.h"

#include "lib/base/buf.h"
#include "lib/base/mem.h"
#include "lib/base/str.h"

#define BLANKS " \t\r"

/* A longer one stands before its own beginning. */
static const char *const operators[] = { "&&", "||", "2>&1", "2>", ">>", "$(", ";",
					 "|",  "&",  ">",    "<",  "`",	 "\n", NULL };

struct splitter {
	struct split *split;
	bool redirected; /* The next word is a file's name. */
};

static void add_word(struct splitter *splitter, const char *word)
{
	if (!splitter->redirected)
		strv_add(&splitter->split->commands[splitter->split->count - 1], word);
	splitter->redirected = false;
}

static void add_operator(struct splitter *splitter, const char *symbol)
{
	struct split *split = splitter->split;

	if (!split->symbol)
		split->symbol = symbol;
	splitter->redirected = str_in(symbol, WORDS("2>", ">>", ">", "<"));
	if (!strpbrk(symbol, "<>"))
		*array_push(split->commands, split->count) = (struct strv){ 0 };
}

static const char *operator_at(const char *text)
{
	for (const char *const *each = operators; *each; each++)
		if (str_starts(text, *each))
			return *each;
	return NULL;
}

/* Add what is between the quote at @at and its partner to @word, and return what follows. */
static const char *read_quoted(struct split *split, const char *at, struct buf *word)
{
	char quote = *at++;

	for (; *at && *at != quote; at++) {
		if (quote == '"' && *at == '\\' && at[1] && strchr("\"\\$`", at[1]))
			at++;
		buf_add_char(word, *at);
	}
	split->unbalanced = !*at;
	return *at ? at + 1 : at;
}

static const char *read_word(struct splitter *splitter, const char *at)
{
	autoclear(buf) word = { 0 };

	while (*at && !strchr(BLANKS, *at) && (*at == '2' || !operator_at(at))) {
		if (*at == '\'' || *at == '"') {
			at = read_quoted(splitter->split, at, &word);
			continue;
		}
		if (*at == '\\' && at[1])
			at++;
		buf_add_char(&word, *at++);
	}
	add_word(splitter, buf_str(&word));
	return at;
}

void split_line(struct split *split, const char *line)
{
	struct splitter splitter = { .split = split };
	autofree char *copy = xstrdup(line);

	*array_push(split->commands, split->count) = (struct strv){ 0 };
	for (const char *at = str_trim(copy); *at;) {
		const char *found = operator_at(at);

		if (strchr(BLANKS, *at)) {
			at++;
		} else if (str_starts(at, "\\\n")) {
			at += 2;
		} else if (found) {
			add_operator(&splitter, found);
			at += strlen(found);
		} else {
			at = read_word(&splitter, at);
		}
	}
}

void split_words(struct split *split, const char *const *words)
{
	struct splitter splitter = { .split = split };

	*array_push(split->commands, split->count) = (struct strv){ 0 };
	for (; *words; words++) {
		int index = str_index(*words, operators);

		if (index < 0)
			add_word(&splitter, *words);
		else
			add_operator(&splitter, operators[index]);
	}
}

void split_clear(struct split *split)
{
	array_each(command, split->commands, split->count)
		strv_clear(command);
	free(split->commands);
	*split = (struct split){ 0 };
}
