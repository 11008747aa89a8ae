#include "shims/grammar/scan.h"

#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "shims/grammar/words.h"
#include "shims/manager.h"

#define GUESSES_MAX 64
#define NESTING_MAX 8

static const struct {
	enum run_class class;
	char reason[76];
} outcomes[] = {
	[DOES_UNKNOWN] = { CLASS_OTHER, "nvx does not know this subcommand" },
	[DOES_ADD] = { CLASS_INSTALL, "downloads packages and may run their install scripts" },
	[DOES_INSTALL] = { CLASS_INSTALL, "installs dependencies and may run their scripts" },
	[DOES_RESOLVE] = { CLASS_INSTALL, "downloads packages and may build them to read them" },
	[DOES_INSPECT] = { CLASS_INFO, "may download a package, or run its code, to answer" },
	[DOES_SET_UP] = { CLASS_INSTALL, "downloads a package manager or a plugin, and runs it" },
	[DOES_REBUILD] = { CLASS_REBUILD, "runs the install scripts of dependencies" },
	[DOES_EXEC] = { CLASS_EXEC, "runs a package's program, and may download it" },
	[DOES_CREATE] = { CLASS_CREATE, "downloads an initializer and runs it" },
	[DOES_GLOBAL_ADD] = { CLASS_GLOBAL, "installs packages outside the project" },
	[DOES_GLOBAL] = { CLASS_GLOBAL, "changes what is installed outside the project" },
	[DOES_SCRIPT] = { CLASS_SCRIPT, "runs the project's own code" },
	[DOES_INFO] = { CLASS_INFO, "only prints information" },
	[DOES_ACCOUNT] = { CLASS_ACCOUNT, "needs your registry account, and installs nothing" },
	[DOES_CONFIG] = { CLASS_CONFIG, "edits settings or local files, and installs nothing" },
	[DOES_TOOLCHAIN] = { CLASS_CONFIG, "sets up a runtime or the manager, from its maker" },
};

/* Count upward, with the last question as the lowest digit. */
bool guesses_next(struct guesses *guesses)
{
	while (guesses->asked > 0) {
		uint64_t bit = UINT64_C(1) << --guesses->asked;

		guesses->answers ^= bit;
		if (guesses->answers & bit) {
			guesses->asked = 0;
			return true;
		}
	}
	return false;
}

bool scan_guess(struct scan *scan)
{
	struct guesses *guesses = scan->guesses;

	if (scan->settled)
		return false;
	if (guesses->asked == GUESSES_MAX) {
		guesses->overflowed = true;
		return false;
	}
	return guesses->answers >> guesses->asked++ & 1;
}

const char *scan_peek(const struct scan *scan)
{
	return scan->pushed_count ? scan->pushed[scan->pushed_count - 1] : scan->argv[scan->at];
}

const char *scan_take(struct scan *scan)
{
	const char *word = scan_peek(scan);

	if (scan->pushed_count)
		scan->pushed_count--;
	else if (word)
		scan->at++;
	scan->words_read += !scan->settled || !scan->flags_ended;
	return word;
}

void scan_push(struct scan *scan, const char *word)
{
	scan->pushed = xreallocarray(scan->pushed, scan->pushed_count + 1, sizeof(*scan->pushed));
	scan->pushed[scan->pushed_count++] = word;
}

const char *scan_keep(struct scan *scan, char *text)
{
	strv_take(&scan->kept, text);
	return text;
}

const char *scan_word(struct scan *scan)
{
	return scan_flags(scan) ? scan_take(scan) : NULL;
}

void scan_decide(struct scan *scan, enum effect effect)
{
	scan->effect = effect;
	scan->settled = true;
}

void scan_finish(struct scan *scan, enum effect effect)
{
	scan_decide(scan, effect);
	for (const char *word; (word = scan_word(scan));) {
		strv_add(&scan->verdict->operands, word);
		if (effect == DOES_ADD || effect == DOES_GLOBAL_ADD)
			strv_add(&scan->verdict->packages, word);
	}
}

void scan_make_global(struct scan *scan)
{
	if (scan->effect == DOES_ADD)
		scan->effect = DOES_GLOBAL_ADD;
	else if (scan->effect == DOES_INSTALL || scan->effect == DOES_REBUILD)
		scan->effect = DOES_GLOBAL;
}

const char *scan_program(struct scan *scan)
{
	const char *name = scan_flags(scan);

	if (!name)
		return NULL;
	if (!scan->pushed_count)
		scan->verdict->program_at = scan->at;
	strv_add(&scan->verdict->operands, name);
	return scan_take(scan);
}

void scan_as(struct scan *scan, const char *command)
{
	if (++scan->depth > NESTING_MAX) {
		scan_decide(scan, DOES_UNKNOWN);
		return;
	}
	verdict_clear(scan->verdict);
	scan->verdict->manager = manager_find(command);
	scan->command = command;
	scan->shorts = scan->valued = NULL;
	scan->flags_ended = false;
	scan->settled = false;
	scan->verdict->manager->classify(scan);
}

/* The one folder that the options name. A global install's --prefix is not a project. */
static void find_dir(const struct scan *scan)
{
	struct verdict *verdict = scan->verdict;
	const char *dir = NULL;

	if (verdict->dir || scan->effect == DOES_GLOBAL_ADD || scan->effect == DOES_GLOBAL)
		return;
	strv_each(option, &verdict->options) {
		autofree char *name = xstrndup(option, strcspn(option, "="));
		const char *value = option + strlen(name) + 1;

		if (!words_have(scan->grammar->dirs, name))
			continue;
		if (!*value || (dir && !str_eq(dir, value)))
			return;
		dir = value;
	}
	verdict->dir = xstrdup(dir);
}

void scan_own_program(struct scan *scan)
{
	const char *name = scan_program(scan);
	const struct grammar *grammar = scan->grammar;
	struct verdict *outer = scan->verdict;
	struct verdict inner = { 0 };

	scan_decide(scan, DOES_SCRIPT);
	if (!name || !manager_find(path_name(name)))
		return;

	scan->verdict = &inner;
	scan_as(scan, path_name(name));
	scan->verdict = outer;
	if (scan->effect < DOES_SCRIPT || inner.refusal) {
		verdict_clear(outer);
		*outer = inner;
		scan->unsure = true; /* Two managers have a say in where it runs. */
	} else {
		verdict_clear(&inner);
		scan->grammar = grammar;
		scan_decide(scan, DOES_SCRIPT);
	}
}

size_t scan_read(struct verdict *verdict, const struct manager *manager, const char *const *argv,
		 struct guesses *guesses)
{
	struct scan scan = {
		.verdict = verdict, .command = argv[0], .argv = argv, .at = 1, .guesses = guesses
	};

	verdict->manager = manager;
	manager->classify(&scan);
	verdict->direct = scan.effect >= DOES_SCRIPT && !verdict->refusal;
	verdict->class = outcomes[scan.effect].class;
	verdict->reason = verdict->refusal ? verdict->refusal : outcomes[scan.effect].reason;
	verdict->sets_up_manager = scan.effect == DOES_SET_UP;
	find_dir(&scan);
	if (scan.unsure) {
		free(take_ptr(&verdict->dir));
		free(take_ptr(&verdict->tool));
		verdict->tool_is_bare = false;
	}
	free(scan.pushed);
	strv_clear(&scan.kept);
	return scan.words_read;
}
