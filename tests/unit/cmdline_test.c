#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdio.h>

#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/str.h"
#include "shims/manager.h"

#define SEED 20240229
#define ROUNDS 20000

static void classify(struct cmdline *cmdline, const struct strv *argv)
{
	cmdline_classify(cmdline, manager_find(argv->items[0]), strv_words(argv));
}

static void split_command(struct strv *argv, const char *line)
{
	strv_split(argv, line, " ");
	strv_each(word, argv)
		if (str_eq(word, "''"))
			*word = '\0';
}

static const char *outcome(const struct cmdline *cmdline)
{
	if (cmdline->refusal)
		return "refuse";
	return cmdline->direct ? "direct" : "contain";
}

static void describe(const struct cmdline *cmdline, struct strv *fields)
{
	autofree char *packages = strv_join(&cmdline->packages, ",");
	autofree char *operands = strv_join(&cmdline->operands, ",");
	autofree char *options = strv_join(&cmdline->options, ",");

	strv_addf(fields, "verb=%s", cmdline->verb ? cmdline->verb : "");
	strv_addf(fields, "manager=%s", cmdline->manager ? cmdline->manager->name : "");
	strv_addf(fields, "dir=%s", cmdline->dir ? cmdline->dir : "");
	strv_addf(fields, "tool=%s", cmdline->tool ? cmdline->tool : "");
	strv_addf(fields, "bare=%d", cmdline->tool_is_bare);
	strv_addf(fields, "local=%d", cmdline->prefers_local);
	strv_addf(fields, "setup=%d", cmdline->sets_up_manager);
	strv_addf(fields, "packages=%s", packages);
	strv_addf(fields, "operands=%s", operands);
	strv_addf(fields, "options=%s", options);
}

static void read_rows(const char *path, struct strv *rows)
{
	autoclear(buf) text = { 0 };

	assert_int_equal(file_read(AT_FDCWD, path, 1 << 20, &text, NULL), 0);
	strv_split(rows, buf_str(&text), "\n");
	strv_remove(rows, 0);
	assert_true(rows->len > 100);
}

static bool row_holds(const char *row, bool has_fields)
{
	autoclear(strv) columns = { 0 };
	autoclear(strv) argv = { 0 };
	autoclear(strv) wanted = { 0 };
	autoclear(strv) fields = { 0 };
	autoclear(cmdline) cmdline = { 0 };
	autofree char *found = NULL;
	bool holds;

	strv_split(&columns, row, "\t");
	split_command(&argv, columns.items[0]);
	classify(&cmdline, &argv);
	describe(&cmdline, &fields);
	holds = str_eq(outcome(&cmdline), columns.items[1]) &&
		str_eq(run_class_names[cmdline.class], columns.items[2]);
	if (has_fields)
		strv_split(&wanted, columns.items[3], " ");
	strv_each(field, &wanted)
		holds = holds && strv_has(&fields, field);
	found = strv_join(&fields, " ");
	if (!holds)
		print_error("%s\n    but is: %s %s %s\n", row, outcome(&cmdline),
			    run_class_names[cmdline.class], found);
	return holds;
}

static void check_table(const char *path, bool has_fields)
{
	autoclear(strv) rows = { 0 };
	int wrong = 0;

	read_rows(path, &rows);
	strv_each(row, &rows)
		wrong += !row_holds(row, has_fields);
	assert_int_equal(wrong, 0);
}

static void every_observed_command_gets_its_verdict(void **state)
{
	(void)state;
	check_table("tests/data/commands.tsv", false);
}

static void other_spellings_get_their_verdict_and_fields(void **state)
{
	(void)state;
	check_table("tests/data/spellings.tsv", true);
}

static const char *pick(unsigned *seed, const char *const *words)
{
	size_t count = 0;

	while (words[count])
		count++;
	return words[(size_t)rand_r(seed) % count];
}

static void add_some(struct strv *argv, unsigned *seed, const char *const *phrases)
{
	for (int i = rand_r(seed) % 5; i > 0; i--)
		strv_split(argv, pick(seed, phrases), " ");
}

static void assert_outcome(const struct strv *argv, const char *wanted)
{
	autoclear(cmdline) cmdline = { 0 };
	autofree char *line = strv_join(argv, " ");

	classify(&cmdline, argv);
	if (!str_eq(outcome(&cmdline), wanted))
		fail_msg("%s: %s", line, outcome(&cmdline));
}

#define NOISE                                                                                      \
	WORDS("run", "test", "install", "add", "x", "--help", "-v", "--version", "--", "-g", "-i", \
	      "--with", "--no-sandbox", "--frozen", "--dry-run", "fix", "npm", "-", "--=", "a/b")

/* Unknown flags, with values that look like harmless commands, and anything at all behind. */
static void no_flags_free_an_install(void **state)
{
	unsigned seed = SEED;

	(void)state;
	for (int round = 0; round < ROUNDS; round++) {
		autoclear(strv) argv = { 0 };

		strv_add(&argv, pick(&seed, WORDS("pnpm", "yarn", "bun")));
		add_some(&argv, &seed,
			 WORDS("--novel", "--novel run", "--novel=test", "--novel --help", "-Z",
			       "-Z why", "--silent", "--registry run", "--version"));
		strv_add(&argv, pick(&seed, WORDS("install", "add", "remove", "create", "up")));
		add_some(&argv, &seed, NOISE);
		assert_outcome(&argv, "contain");
	}
}

static void no_arguments_contain_a_script(void **state)
{
	unsigned seed = SEED;

	(void)state;
	for (int round = 0; round < ROUNDS; round++) {
		autoclear(strv) argv = { 0 };

		strv_split(&argv,
			   pick(&seed, WORDS("npm run", "npm -s run", "pnpm", "pnpm -r run", "yarn",
					     "yarn workspace a", "bun", "bun run", "uv run",
					     "corepack pnpm")),
			   " ");
		strv_add(&argv, pick(&seed, WORDS("dev", "install:all", "e2e")));
		add_some(&argv, &seed, NOISE);
		assert_outcome(&argv, "direct");
	}
}

/* Read in time that is linear in its length, or this would not end. */
static void a_line_of_countless_doubts_is_contained(void **state)
{
	autoclear(strv) argv = { 0 };

	(void)state;
	strv_add(&argv, "pnpm");
	for (int i = 0; i < 50000; i++)
		strv_add(&argv, "--novel");
	strv_add_all(&argv, WORDS("run", "build"));
	assert_outcome(&argv, "contain");
}

static void a_long_list_of_arguments_stays_direct(void **state)
{
	autoclear(strv) argv = { 0 };

	(void)state;
	strv_add_all(&argv, WORDS("npm", "--novel", "run", "lint", "--"));
	for (int i = 0; i < 50000; i++)
		strv_add(&argv, "file.js");
	assert_outcome(&argv, "direct");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_observed_command_gets_its_verdict),
		cmocka_unit_test(other_spellings_get_their_verdict_and_fields),
		cmocka_unit_test(no_flags_free_an_install),
		cmocka_unit_test(no_arguments_contain_a_script),
		cmocka_unit_test(a_line_of_countless_doubts_is_contained),
		cmocka_unit_test(a_long_list_of_arguments_stays_direct),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
