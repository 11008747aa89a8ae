#include "launcher/shell/startup.h"

#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "launcher/shell/hook.h"
#include "launcher/shell/startup_block.h"
#include "launcher/toolchain/locate.h"
#include "lib/base/dirs.h"
#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"

#define STARTUP_MAX_BYTES (16 << 20)

static const struct startup_file {
	const char *variable; /* It names the file's folder, if it is set. */
	const char *folder; /* Else this does, under the home. */
	const char *name;
	const char *made_for; /* A missing file is made if this shell is installed. NULL: never. */
	enum syntax syntax;
} files[] = {
	{ NULL, ".", ".profile", "sh", SYNTAX_SH },
	/* Making either of these two would stop bash from reading .profile. */
	{ NULL, ".", ".bash_profile", NULL, SYNTAX_SH },
	{ NULL, ".", ".bash_login", NULL, SYNTAX_SH },
	{ NULL, ".", ".bashrc", "bash", SYNTAX_SH },
	/* ZDOTDIR is most often set in this one. */
	{ NULL, ".", ".zshenv", "zsh", SYNTAX_SH },
	{ "ZDOTDIR", ".", ".zshenv", "zsh", SYNTAX_SH },
	{ "ZDOTDIR", ".", ".zprofile", "zsh", SYNTAX_SH },
	{ "ZDOTDIR", ".", ".zshrc", "zsh", SYNTAX_SH },
	{ "ZDOTDIR", ".", ".zlogin", NULL, SYNTAX_SH },
	{ "XDG_CONFIG_HOME", ".config", "fish/conf.d/nvx.fish", "fish", SYNTAX_FISH },
};

static char *file_path(const struct startup_file *file)
{
	autofree char *folder = file->variable ? dirs_xdg(file->variable, file->folder)
					       : path_join(dirs_home(), file->folder);

	return path_absolute(folder, file->name);
}

static bool is_installed(const char *shell)
{
	autofree char *path = shell ? locate_any(shell, NULL) : NULL;

	return path != NULL;
}

/* Make the empty file @path, and count it and the folders that it takes. */
static int make_file(const char *path, unsigned *made, struct error *err)
{
	autofree char *folder = path_parent(path), *absent = xstrdup(path);

	for (*made = 0; access(absent, F_OK) < 0 && path_up(absent);)
		++*made;
	autoclose int dir = file_make_dirs(folder, 0777, err);

	if (dir < 0)
		return -1;
	autoclose int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0644);

	return fd < 0 ? error_errno(err, "cannot make it") : 0;
}

static int unmake_file(const char *path, unsigned made, struct error *err)
{
	autofree char *real = dirs_resolve(path);

	if (unlink(real) < 0)
		return error_errno(err, "cannot remove it");
	while (--made && path_up(real) && rmdir(real) == 0)
		continue;
	return 0;
}

static int overwrite(int fd, const struct buf *text, size_t from)
{
	if (lseek(fd, (off_t)from, SEEK_SET) < 0 ||
	    file_write_all(fd, buf_str(text) + from, text->len - from) < 0)
		return -1;
	return ftruncate(fd, (off_t)text->len) < 0 ? -1 : fsync(fd);
}

/*
 * In place, because dotfiles are often links or mounts, and from the first byte that differs, so
 * that adding a block rewrites none of the user's.
 */
static int rewrite(const char *path, const struct buf *old, const struct buf *new,
		   struct error *err)
{
	autoclose int fd = open(path, O_WRONLY | O_CLOEXEC);
	size_t same = 0;

	if (fd < 0)
		return error_errno(err, "cannot write it");
	while (same < old->len && same < new->len && old->data[same] == new->data[same])
		same++;
	if (overwrite(fd, new, same) == 0)
		return 0;
	error_errno(err, "cannot write it");
	return overwrite(fd, old, same) < 0 ? error_wrap(err, "its end may be damaged") : -1;
}

/* Returns whether the file changed, or -1. @code is NULL to take the block out. */
static int edit_file(const char *path, const char *code, bool last, struct error *err)
{
	autoclear(buf) old = { 0 }, new = { 0 };
	autoclear(startup_block) block = { 0 };

	if (access(path, F_OK) < 0 && make_file(path, &block.made, err) < 0)
		return -1;
	if (file_read(AT_FDCWD, path, STARTUP_MAX_BYTES, &old, err) < 0 ||
	    block_parse(&block, old.data, old.len, err) < 0)
		return -1;
	if (last)
		block_move_last(&block);
	block_render(&block, code, &new);
	if (block.made && !new.len)
		return unmake_file(path, block.made, err) < 0 ? -1 : 1;
	if (old.len == new.len && memcmp(buf_str(&old), buf_str(&new), new.len) == 0)
		return 0;
	return rewrite(path, &old, &new, err) < 0 ? -1 : 1;
}

int startup_edit(enum startup_edit edit, struct startup_result *result, struct error *err)
{
	autoclose int lock = open(dirs_home(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	bool removing = edit == STARTUP_REMOVE;

	/* Where the home cannot be locked, as on NFS, two runs at once are the user's to avoid. */
	flock(lock, LOCK_EX);
	array_each(file, files, ARRAY_LEN(files)) {
		autofree char *path = file_path(file);
		autofree char *shown = path_abbreviate(dirs_home(), path);
		autofree char *code = removing ? NULL : hook_code(file->syntax, err);
		struct error cause = { 0 };

		if (!removing && !code)
			return -1;
		if (access(path, F_OK) < 0 && (removing || !is_installed(file->made_for)))
			continue;
		int changed = edit_file(path, code, edit == STARTUP_ADD_LAST, &cause);
		autofree char *problem = xasprintf("%s: %s", shown, cause.text);

		if (changed < 0)
			strv_add_new(&result->problems, problem);
		else if (changed)
			strv_add(&result->changed, shown);
	}
	return 0;
}

void startup_result_clear(struct startup_result *result)
{
	strv_clear(&result->changed);
	strv_clear(&result->problems);
}
