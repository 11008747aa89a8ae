#include "shims/grammar/words.h"

#include <string.h>

struct word word_of(const char *text)
{
	return (struct word){ text, strlen(text) };
}

bool words_next(const char **list, struct word *word)
{
	if (!*list || !**list)
		return false;
	*word = (struct word){ *list, strcspn(*list, " ") };
	*list += word->len;
	*list += **list == ' ';
	return true;
}

static bool starts(struct word word, struct word prefix)
{
	return word.len >= prefix.len && memcmp(word.text, prefix.text, prefix.len) == 0;
}

bool words_have(const char *list, const char *text)
{
	struct word wanted = word_of(text);

	for (struct word word; words_next(&list, &word);)
		if (word.len == wanted.len && starts(word, wanted))
			return true;
	return false;
}

size_t words_starting(const char *list, const char *prefix, struct word *match)
{
	struct word wanted = word_of(prefix);
	size_t count = 0;

	for (struct word word; words_next(&list, &word);) {
		if (starts(word, wanted)) {
			*match = word;
			count++;
		}
	}
	return count;
}

struct word words_value(const char *list, struct word key)
{
	for (struct word word; words_next(&list, &word);)
		if (word.len > key.len && starts(word, key) &&
		    memchr(word.text, '=', word.len) == word.text + key.len)
			return (struct word){ word.text + key.len + 1, word.len - key.len - 1 };
	return (struct word){ 0 };
}
