#include "shims/verdict.h"

#include "lib/base/str.h"
#include "shims/grammar/scan.h"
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

static enum weight weight(const struct verdict *verdict)
{
	if (verdict->refusal)
		return WEIGHT_REFUSED;
	if (verdict->direct)
		return WEIGHT_DIRECT;
	return verdict->class == CLASS_OTHER ? WEIGHT_UNKNOWN : WEIGHT_CONTAINED;
}

static void keep_if_agreed(char **ours, char **theirs)
{
	if (str_eq(*ours, *theirs))
		return;
	free(take_ptr(ours));
	free(take_ptr(theirs));
}

/* Doubt may widen what is contained, but never what a sandbox is given: a folder or a grant. */
static void merge(struct verdict *verdict, struct verdict *other)
{
	keep_if_agreed(&verdict->dir, &other->dir);
	keep_if_agreed(&verdict->tool, &other->tool);
	verdict->tool_is_bare = verdict->tool && verdict->tool_is_bare && other->tool_is_bare;
	other->tool_is_bare = verdict->tool_is_bare;

	/* A second guess that leads to no known command is just a wrong guess. */
	if (weight(other) > weight(verdict) && weight(other) != WEIGHT_UNKNOWN) {
		verdict_clear(verdict);
		*verdict = *other;
	} else {
		verdict_clear(other);
	}
}

static void give_up(struct verdict *verdict)
{
	free(take_ptr(&verdict->dir));
	free(take_ptr(&verdict->tool));
	verdict->tool_is_bare = false;
	if (!verdict->direct)
		return;
	verdict->direct = false;
	verdict->class = CLASS_OTHER;
	verdict->reason = "its flags can be read in too many ways";
}

void verdict_classify(struct verdict *verdict, const struct manager *manager,
		      const char *const *argv)
{
	struct guesses guesses = { 0 };
	size_t words = scan_read(verdict, manager, argv, &guesses);

	while (guesses_next(&guesses)) {
		struct verdict other = { 0 };

		if (guesses.overflowed || words > WORD_BUDGET) {
			give_up(verdict);
			return;
		}
		words += scan_read(&other, manager, argv, &guesses);
		merge(verdict, &other);
	}
}

static const char *last_value(const struct verdict *verdict, struct word name)
{
	for (size_t i = verdict->options.len; i-- > 0;) {
		const char *option = verdict->options.items[i];

		if (strncmp(option, name.text, name.len) == 0 && option[name.len] == '=')
			return option + name.len + 1;
	}
	return NULL;
}

const char *verdict_option(const struct verdict *verdict, const char *name)
{
	return last_value(verdict, word_of(name));
}

bool verdict_has(const struct verdict *verdict, const char *names)
{
	for (struct word name; words_next(&names, &name);) {
		const char *value = last_value(verdict, name);

		if (value && !str_eq(value, "false"))
			return true;
	}
	return false;
}

void verdict_clear(struct verdict *verdict)
{
	free(verdict->dir);
	free(verdict->tool);
	strv_clear(&verdict->packages);
	strv_clear(&verdict->operands);
	strv_clear(&verdict->options);
	*verdict = (struct verdict){ 0 };
}
