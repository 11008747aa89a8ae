/* Starting children, and walking links. */
#include "lib/base/process.h"

#include <sys/wait.h>

#include "lib/base/links.h"
#include "lib/base/path.h"
#include "tests/unit/unit.h"

static void a_program_gets_the_descriptors_that_are_named_and_no_other(void **state)
{
	const char *script = "echo $PWD $A >&3; [ -c /dev/stdin ] && [ ! -e /dev/fd/9 ]";
	char text[16] = "";
	int ends[2];

	(void)state;
	assert_int_equal(pipe(ends), 0);
	assert_int_equal(dup2(ends[0], 9), 9);
	struct process how = { PROCESS_FDS(PROCESS_FD_NULL, PROCESS_FD_SAME, ends[0], ends[1]),
			       .cwd = "/usr" };

	for (int keeps = 0; keeps < 2; keeps++) {
		how.keeps_other_fds = keeps;
		pid_t child =
			process_exec(&how, "/bin/sh", WORDS("sh", "-c", script), WORDS("A=b"));

		assert_int_equal(process_wait(child), W_EXITCODE(keeps, 0));
		assert_true(read(ends[0], text, sizeof(text) - 1) > 0);
		assert_string_equal(text, "/usr b\n");
	}
}

static void a_failed_start_gives_its_cause_and_leaves_no_child(void **state)
{
	(void)state;
	assert_int_equal(process_exec(&(struct process){ 0 }, "/absent", WORDS("x"), WORDS(NULL)),
			 -1);
	assert_int_equal(errno, ENOENT);
	assert_int_equal(process_exec(&(struct process){ .cwd = "/dev/null" }, "/bin/true",
				      WORDS("true"), WORDS(NULL)),
			 -1);
	assert_int_equal(errno, ENOTDIR);
	assert_int_equal(wait(NULL), -1);

	pid_t child = process_fork(&(struct process){ .cwd = "/absent" }, NULL);

	if (child == 0)
		_exit(0);
	assert_int_equal(process_wait(child), W_EXITCODE(STATUS_FAILED, 0));
}

static void a_walk_lists_each_link_and_the_first_part_that_is_missing(void **state)
{
	static const struct {
		const char *path, *texts, *end, *unreached;
		int code;
	} walks[] = {
		{ "two/", "one a/b", "a/b", NULL, 0 },
		{ "one/../b", "a/b", "a/b", NULL, 0 },
		{ "one/x/y", "a/b", "a/b/x/y", "a/b/x", ENOENT },
		{ "x/../one", "a/b", "a/b", "x", ENOENT },
		{ "loop", NULL, "loop", "loop", ELOOP },
	};
	char top[] = "/tmp/links-XXXXXX";

	(void)state;
	assert_false(!mkdtemp(top) || chdir(top) || mkdir("a", 0700) || mkdir("a/b", 0700) ||
		     symlink("a/b", "one") || symlink("one", "two") || symlink("loop", "loop"));
	array_each(walk, walks, ARRAY_LEN(walks)) {
		autofree char *path = path_join(top, walk->path);
		autoclear(links) links = { 0 };

		assert_int_equal(links_walk(&links, path), !walk->unreached);
		assert_string_equal(path_below(links.end, top), walk->end);
		assert_int_equal(links.code, walk->code);
		if (walk->unreached)
			assert_string_equal(path_below(links.unreached, top), walk->unreached);
		if (walk->texts)
			assert_made(strv_join(&links.texts, " "), walk->texts);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_program_gets_the_descriptors_that_are_named_and_no_other),
		cmocka_unit_test(a_failed_start_gives_its_cause_and_leaves_no_child),
		cmocka_unit_test(a_walk_lists_each_link_and_the_first_part_that_is_missing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
