#include "launcher/args.h"

#include "lib/base/str.h"

static bool is_option(const char *word)
{
	return word[0] == '-' && word[1];
}

/* Read the option at *@words, and its value. */
static int read_option(const char *const **words, const struct arg *table, struct error *err)
{
	const char *word = *(*words)++;

	for (const struct arg *arg = table; arg->name; arg++) {
		const char *rest = str_after(word, arg->name);

		if (!rest || (*rest && *rest != '='))
			continue;
		if (arg->flag && *rest)
			return error_exit(err, STATUS_USAGE, "%s takes no value", arg->name);
		if (!arg->flag && !*rest && !**words)
			return error_exit(err, STATUS_USAGE, "%s needs a value", arg->name);
		if (arg->flag)
			*arg->flag = true;
		else if (arg->list)
			strv_add(arg->list, *rest ? rest + 1 : *(*words)++);
		else
			*arg->value = *rest ? rest + 1 : *(*words)++;
		return 0;
	}
	return error_exit(err, STATUS_USAGE, "unknown option %s (see `nvx help`)", word);
}

int args_leading(const char *const **words, const struct arg *table, struct error *err)
{
	while (**words && is_option(**words)) {
		if (str_eq(**words, "--")) {
			++*words;
			break;
		}
		if (read_option(words, table, err) < 0)
			return -1;
	}
	return 0;
}

int args_parse(const char *const *words, const struct arg *table, struct strv *operands, size_t max,
	       struct error *err)
{
	bool options = true;

	for (size_t count = 0; *words;) {
		if (options && str_eq(*words, "--")) {
			options = false;
			words++;
		} else if (options && is_option(*words)) {
			if (read_option(&words, table, err) < 0)
				return -1;
		} else if (count++ < max) {
			strv_add(operands, *words++);
		} else {
			return error_exit(err, STATUS_USAGE,
					  "unexpected argument \"%s\" (see `nvx help`)", *words);
		}
	}
	return 0;
}
