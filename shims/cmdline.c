#include "shims/cmdline.h"

#include "lib/base/str.h"
#include "shims/grammar/parser.h"
#include "shims/grammar/words.h"

/* No further reading starts once this many words have been read, so the cost stays linear. */
#define WORD_BUDGET 4096

const char *const run_class_names[] = {
	[CLASS_OTHER] = "other",
	[CLASS_INSTALL] = "install",
	[CLASS_EXEC] = "exec",
	[CLASS_CREATE] = "create",
	[CLASS_REBUILD] = "rebuild",
	[CLASS_GLOBAL] = "global",
	[CLASS_SCRIPT] = "script",
	[CLASS_INFO] = "info",
	[CLASS_ACCOUNT] = "account",
	[CLASS_CONFIG] = "config",
	NULL,
};

/* Of two readings the weightier stands, and of equals the earlier, which is the likelier. */
enum weight { WEIGHT_DIRECT, WEIGHT_UNKNOWN, WEIGHT_CONTAINED, WEIGHT_REFUSED };

static enum weight weight(const struct cmdline *cmdline)
{
	if (cmdline->refusal)
		return WEIGHT_REFUSED;
	if (cmdline->direct)
		return WEIGHT_DIRECT;
	return cmdline->class == CLASS_OTHER ? WEIGHT_UNKNOWN : WEIGHT_CONTAINED;
}

static void keep_if_agreed(char **ours, char **theirs)
{
	if (str_eq(*ours, *theirs))
		return;
	free(take_ptr(ours));
	free(take_ptr(theirs));
}

/* Doubt may widen what is contained, but never what a sandbox is given: a folder or a grant. */
static void merge(struct cmdline *cmdline, struct cmdline *other)
{
	keep_if_agreed(&cmdline->dir, &other->dir);
	keep_if_agreed(&cmdline->tool, &other->tool);
	cmdline->tool_is_bare = cmdline->tool && cmdline->tool_is_bare && other->tool_is_bare;
	other->tool_is_bare = cmdline->tool_is_bare;

	/* A second guess that leads to no known command is just a wrong guess. */
	if (weight(other) > weight(cmdline) && weight(other) != WEIGHT_UNKNOWN) {
		cmdline_clear(cmdline);
		*cmdline = *other;
	} else {
		cmdline_clear(other);
	}
}

static void give_up(struct cmdline *cmdline)
{
	free(take_ptr(&cmdline->dir));
	free(take_ptr(&cmdline->tool));
	cmdline->tool_is_bare = false;
	if (!cmdline->direct)
		return;
	cmdline->direct = false;
	cmdline->class = CLASS_OTHER;
	cmdline->reason = "its flags can be read in too many ways";
}

void cmdline_classify(struct cmdline *cmdline, const struct manager *manager,
		      const char *const *argv)
{
	struct guesses guesses = { 0 };
	size_t words = parser_read(cmdline, manager, argv, &guesses);

	while (guesses_next(&guesses)) {
		struct cmdline other = { 0 };

		if (guesses.overflowed || words > WORD_BUDGET) {
			give_up(cmdline);
			return;
		}
		words += parser_read(&other, manager, argv, &guesses);
		merge(cmdline, &other);
	}
}

static const char *last_value(const struct cmdline *cmdline, struct word name)
{
	for (size_t i = cmdline->options.len; i-- > 0;) {
		const char *option = cmdline->options.items[i];

		if (strncmp(option, name.text, name.len) == 0 && option[name.len] == '=')
			return option + name.len + 1;
	}
	return NULL;
}

const char *cmdline_option(const struct cmdline *cmdline, const char *name)
{
	return last_value(cmdline, word_of(name));
}

bool cmdline_has(const struct cmdline *cmdline, const char *names)
{
	for (struct word name; words_next(&names, &name);) {
		const char *value = last_value(cmdline, name);

		if (value && !str_eq(value, "false"))
			return true;
	}
	return false;
}

void cmdline_clear(struct cmdline *cmdline)
{
	free(cmdline->dir);
	free(cmdline->tool);
	strv_clear(&cmdline->packages);
	strv_clear(&cmdline->operands);
	strv_clear(&cmdline->options);
	*cmdline = (struct cmdline){ 0 };
}
