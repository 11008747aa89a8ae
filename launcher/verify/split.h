/* One string as the words of a shell command, with no shell: nothing is expanded. Pure. */
#pragma once

#include "lib/base/strv.h"

/* The commands that stand between a line's operators. A redirection's target is in none. */
struct split {
	struct strv *commands; /* At least one, which may be empty. */
	size_t count;
	const char *symbol; /* Static: the first operator outside quotes, or NULL. */
	bool unbalanced; /* A quote is open at the end. The last word is as if it closed there. */
};

void split_line(struct split *split, const char *line);

/* The same for @words that a shell has split already: only a whole word is an operator. */
void split_words(struct split *split, const char *const *words);

void split_clear(struct split *split);
