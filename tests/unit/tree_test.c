/* Files and trees that contained code may have shaped. Each test runs in a new folder. */
#include "lib/base/tree.h"

#include <errno.h>
#include <sys/stat.h>

#include "lib/base/file.h"
#include "tests/unit/unit.h"

static char *contents(int dir, const char *path, size_t max)
{
	autoclear(buf) text = { 0 };

	return file_read_inside(dir, path, max, &text, NULL) < 0 ? NULL : buf_take(&text);
}

/* outside/kept, and inside/ with a file, a link to it, and a link to outside. */
static int enter(void **state)
{
	char name[] = "/tmp/tree-XXXXXX";

	(void)state;
	return !mkdtemp(name) || chdir(name) || mkdir("outside", 0700) || mkdir("inside", 0700) ||
	       file_replace(AT_FDCWD, "outside/kept", "kept", 4, 0600, NULL) ||
	       file_replace(AT_FDCWD, "inside/file", "text", 4, 0750, NULL) ||
	       symlink("../outside", "inside/out") || symlink("file", "inside/near");
}

static void removal_follows_no_link_and_passes_any_depth_or_mode(void **state)
{
	autoclose int at = open("inside", O_RDONLY | O_CLOEXEC);

	(void)state;
	for (int depth = 0; depth < 3000; depth++) {
		autoclose int parent = take_fd(&at);

		assert_int_equal(mkdirat(parent, "d", 0700), 0);
		at = openat(parent, "d", O_RDONLY | O_CLOEXEC);
		assert_int_equal(fchmod(parent, 0), 0);
	}
	assert_int_equal(tree_remove(AT_FDCWD, "inside", NULL), 0);
	assert_false(file_exists_in(".", "inside"));
	assert_made(contents(AT_FDCWD, "outside/kept", 4), "kept");
}

static void a_copy_keeps_links_and_modes_and_replaces_nothing(void **state)
{
	struct stat st;

	(void)state;
	assert_int_equal(tree_copy(AT_FDCWD, "inside", AT_FDCWD, "copy", NULL), 0);
	assert_made(contents(AT_FDCWD, "copy/near", 4), "text");
	assert_true(lstat("copy/out", &st) == 0 && S_ISLNK(st.st_mode));
	assert_true(lstat("copy/file", &st) == 0 && (st.st_mode & 0777) == 0750);
	assert_int_equal(tree_copy(AT_FDCWD, "inside", AT_FDCWD, "outside", NULL), -1);
	assert_int_equal(tree_move(AT_FDCWD, "inside/file", AT_FDCWD, "outside/kept", NULL), -1);
	assert_made(contents(AT_FDCWD, "outside/kept", 4), "kept");
}

static void a_read_stays_in_its_folder_and_limit_and_never_blocks(void **state)
{
	autoclose int dir = open("inside", O_RDONLY | O_CLOEXEC);

	(void)state;
	assert_int_equal(mkfifo("inside/fifo", 0600), 0);
	assert_made(contents(dir, "near", 4), "text");
	assert_made(contents(dir, "near", 3), NULL);
	assert_made(contents(dir, "out/kept", 4), NULL);
	assert_made(contents(dir, "fifo", 4), NULL);
	assert_int_equal(file_make_dirs_beneath(dir, "out/new", 0700, NULL), -1);
	assert_false(file_exists_in("outside", "new"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(removal_follows_no_link_and_passes_any_depth_or_mode, enter),
		cmocka_unit_test_setup(a_copy_keeps_links_and_modes_and_replaces_nothing, enter),
		cmocka_unit_test_setup(a_read_stays_in_its_folder_and_limit_and_never_blocks,
				       enter),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
