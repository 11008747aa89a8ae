#include "launcher/verify/git_index.h"

#include <limits.h>
#include <sys/sendfile.h>

#include "launcher/toolchain/locate.h"
#include "lib/base/env.h"
#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/spawn.h"
#include "lib/base/str.h"
#include "shims/package_files.h"

#define INDEX_MAX_BYTES (1 << 30)

struct git {
	char *program;
	struct strv env;
	const char *cwd;
	int input; /* As in struct spawn. */
	int output;
};

/* A line of `git ls-tree`, cut in place. */
struct index_entry {
	const char *mode;
	const char *id;
	const char *path;
};

static void git_clear(struct git *git)
{
	free(git->program);
	strv_clear(&git->env);
}

/* Git runs outside the sandbox, so it is kept from every program that a repository can name. */
static int git_run(const struct git *git, const char *const *words, struct buf *out,
		   struct error *err)
{
	autoclear(strv) argv = { 0 };

	strv_add_all(&argv, WORDS(git->program, "--no-replace-objects", "-c", "core.fsmonitor=",
				  "-c", "core.hooksPath=/dev/null", "-c", "core.splitIndex=false"));
	strv_add_all(&argv, words);

	const struct spawn spawn = {
		.argv = strv_words(&argv),
		.env = strv_words(&git->env),
		.cwd = git->cwd,
		.input = git->input,
		.output = git->output,
		.keep_stderr = true,
	};
	int status = spawn_capture(&spawn, out, err);

	return status > 0 ? error_set(err, "`git %s` exited with %d", words[0], status) : status;
}

/*
 * `git write-tree` rewrites the index, and may run a filter over a working file as it does. So
 * from here on git sees a copy of the index, and the still empty @staged->copy as its work tree.
 */
static int detach(struct git *git, const struct staged *staged, const char *git_dir,
		  const char *index, const char *scratch, struct error *err)
{
	autofree char *own_index = path_join(scratch, "index");
	autoclear(buf) bytes = { 0 };

	if (file_read(AT_FDCWD, index, INDEX_MAX_BYTES, &bytes, err) < 0 ||
	    file_replace(AT_FDCWD, own_index, bytes.data, bytes.len, 0600, err) < 0)
		return -1;
	env_set(&git->env, "GIT_DIR", git_dir);
	env_set(&git->env, "GIT_INDEX_FILE", own_index);
	env_set(&git->env, "GIT_WORK_TREE", staged->copy);
	git->cwd = staged->copy;
	return 0;
}

/* Set @staged's root and tree, and list the entries under that root in @listing. */
static int list_index(struct staged *staged, struct git *git, const struct project *project,
		      const char *scratch, struct buf *listing, struct error *err)
{
	autoclear(buf) answer = { 0 };
	autoclear(buf) tree = { 0 };
	autoclear(strv) places = { 0 };

	if (git_run(git,
		    WORDS("rev-parse", "--show-toplevel", "--absolute-git-dir", "--git-path",
			  "index"),
		    &answer, err) < 0)
		return -1;
	strv_split(&places, answer.data, "\n");
	if (places.len != 3 || !path_within(project->cwd, places.items[0]))
		return error_set(err, "git names no work tree that holds %s", project->cwd);

	const char *below = path_below(project->root, places.items[0]);
	autofree char *index = path_absolute(project->cwd, places.items[2]);

	staged->root = xstrdup(below ? project->root : places.items[0]);
	if (detach(git, staged, places.items[1], index, scratch, err) < 0 ||
	    git_run(git, WORDS("write-tree"), &tree, err) < 0)
		return -1;
	staged->tree = xstrndup(buf_str(&tree), strcspn(buf_str(&tree), "\n"));

	autofree char *subtree = xasprintf("%s:%s", staged->tree, below ? below : "");

	return git_run(git, WORDS("ls-tree", "-r", "-z", subtree), listing, err);
}

/* @blobs holds, for each, "ID blob SIZE\n", the bytes, and "\n". Moves *@at to the bytes. */
static int find_blob(int blobs, off_t *at, const char *id, uint64_t *size, struct error *err)
{
	char heading[128] = "";
	autofree char *start = xasprintf("%s blob ", id);

	if (pread(blobs, heading, sizeof(heading) - 1, *at) < 0)
		return error_errno(err, "read what git gave");
	heading[strcspn(heading, "\n")] = '\0';
	if (!str_to_uint(str_after(heading, start), INT64_MAX, size))
		return error_set(err, "git lacks its content");
	*at += (off_t)strlen(heading) + 1;
	return 0;
}

static int write_blob(int folder, const struct index_entry *entry, int blobs, off_t *at,
		      struct error *err)
{
	const char *name = path_name(entry->path);
	char target[PATH_MAX] = "";
	uint64_t size = 0;

	if (find_blob(blobs, at, entry->id, &size, err) < 0)
		return -1;

	off_t next = *at, end = *at + (off_t)size;

	*at = end + 1;
	if (str_eq(entry->mode, "120000")) {
		if (size >= sizeof(target) || pread(blobs, target, size, next) != (ssize_t)size)
			return error_set(err, "the link is too long");
		return symlinkat(target, folder, name) < 0 ? error_errno(err, "make the link") : 0;
	}

	autoclose int fd = file_open_beneath(folder, name, O_WRONLY | O_CREAT | O_EXCL,
					     str_eq(entry->mode, "100755") ? 0755 : 0644, err);

	while (fd >= 0 && next < end)
		if (sendfile(fd, blobs, &next, (size_t)(end - next)) <= 0)
			return error_errno(err, "write");
	return fd < 0 ? -1 : 0;
}

static int write_entries(struct staged *staged, const struct index_entry *entries, size_t count,
			 int blobs, struct error *err)
{
	autoclose int copy = file_open_exact(staged->copy, O_PATH | O_DIRECTORY, err);
	off_t at = 0;

	if (copy < 0)
		return -1;
	strv_add(&staged->packages, ".");
	array_each(entry, entries, count) {
		size_t len = (size_t)(path_name(entry->path) - entry->path);
		autofree char *parent = len ? xstrndup(entry->path, len - 1) : xstrdup(".");
		autoclose int folder = file_make_dirs_beneath(copy, parent, 0755, err);

		if (folder < 0 || write_blob(folder, entry, blobs, &at, err) < 0)
			return error_wrap(err, "%s", entry->path);
		if (package_files_is_inner_manifest(entry->path))
			strv_add(&staged->packages, parent);
	}
	return 0;
}

static int open_temporary(const char *scratch, const char *name, struct error *err)
{
	autofree char *path = path_join(scratch, name);
	int fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

	return fd < 0 ? error_errno(err, "make %s", path) : fd;
}

static int copy_listed(struct staged *staged, struct git *git, struct buf *listing,
		       const char *scratch, struct notices *notices, struct error *err)
{
	autofree struct index_entry *entries = NULL;
	autoclear(buf) ids = { 0 };
	size_t count = 0;

	for (size_t at = 0; at < listing->len;) {
		char *rest = listing->data + at;

		at += strlen(rest) + 1;

		const char *mode = strsep(&rest, " ");
		const char *type = strsep(&rest, " ");
		const char *id = strsep(&rest, "\t");

		if (!rest)
			return error_set(err, "cannot read what `git ls-tree` gave");
		if (!str_eq(type, "blob")) {
			notice_add(notices, NOTICE_WARNING, "verify_submodule", rest, NULL,
				   "%s is a submodule, and is left out of the staged copy", rest);
			continue;
		}
		*array_push(entries, count) = (struct index_entry){ mode, id, rest };
		buf_addf(&ids, "%s\n", id);
	}

	autoclose int wanted = open_temporary(scratch, "wanted", err);
	autoclose int blobs = open_temporary(scratch, "blobs", err);

	if (wanted < 0 || blobs < 0)
		return -1;
	if (file_write_all(wanted, ids.data, ids.len) < 0 || lseek(wanted, 0, SEEK_SET) < 0)
		return error_errno(err, "write in %s", scratch);
	git->input = wanted;
	git->output = blobs;
	if (git_run(git, WORDS("cat-file", "--batch", "--buffer"), &ids, err) < 0)
		return -1;
	return write_entries(staged, entries, count, blobs, err);
}

int staged_copy(struct staged *staged, const struct project *project, const char *scratch,
		struct notices *notices, struct error *err)
{
	autoclear(git) git = { .program = locate_program("git", project->root, err) };
	autoclear(buf) listing = { 0 };

	strv_add_all(&git.env, (const char *const *)environ);
	env_set(&git.env, "GIT_ALLOW_PROTOCOL", ""); /* A partial clone fetches nothing. */
	staged->copy = path_join(scratch, "staged");

	autoclose int copy = git.program ? file_make_dirs(staged->copy, 0700, err) : -1;

	if (copy < 0 || list_index(staged, &git, project, scratch, &listing, err) < 0 ||
	    copy_listed(staged, &git, &listing, scratch, notices, err) < 0)
		return error_wrap(err, "cannot verify what is staged");
	return 0;
}

void staged_clear(struct staged *staged)
{
	free(staged->root);
	free(staged->copy);
	free(staged->tree);
	strv_clear(&staged->packages);
	*staged = (struct staged){ 0 };
}
