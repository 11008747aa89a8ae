#include "lib/store/cache_move.h"

#include <errno.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/str.h"
#include "lib/base/tree.h"

/* In the slot. */
#define NOTE "loan" /* While the folder is out: its identity. */
#define TURN "loan.turn" /* Locked while it is moved. */
#define USERS "loan.users"

static int lock(int slot, const char *name, int how, struct error *err)
{
	autoclose int fd = file_open_beneath(slot, name, O_RDWR | O_CREAT, 0600, err);

	if (fd < 0 || TEMP_FAILURE_RETRY(flock(fd, how)) < 0)
		return error_errno(err, "lock %s", name);
	return take_fd(&fd);
}

/* An inode's number can be used again, but not with the same time of birth. */
static char *identify(int dir, const char *name)
{
	struct statx st;

	if (statx(dir, name, AT_SYMLINK_NOFOLLOW, STATX_TYPE | STATX_INO | STATX_BTIME, &st) < 0 ||
	    !S_ISDIR(st.stx_mode))
		return NULL;
	if (!(st.stx_mask & STATX_BTIME))
		return xasprintf("%llu\n", st.stx_ino);
	return xasprintf("%llu %lld.%u\n", st.stx_ino, st.stx_btime.tv_sec, st.stx_btime.tv_nsec);
}

static bool is_ours(int slot, int project)
{
	autofree char *identity = identify(project, CACHE_MOVE_FOLDER);
	autoclear(buf) noted = { 0 };

	return file_read(slot, NOTE, 256, &noted, NULL) == 0 && str_eq(identity, noted.data);
}

bool cache_move_is_out(int slot)
{
	return faccessat(slot, NOTE, F_OK, 0) == 0;
}

static int write_file(int dir, const char *name, const char *text, struct error *err)
{
	tree_remove(dir, name, NULL);

	autoclose int fd = file_open_beneath(dir, name, O_WRONLY | O_CREAT | O_EXCL, 0600, err);

	if (fd < 0 || file_write_all(fd, text, strlen(text)) < 0)
		return error_errno(err, "write %s", name);
	return 0;
}

/* The note comes first: whenever nvx is killed, a folder of ours is known as such. */
static int move_out(int slot, int project, struct error *err)
{
	autoclose int folder = file_make_dirs_beneath(slot, LOAN_HOME, 0700, err);
	autofree char *identity = identify(slot, LOAN_HOME);

	if (folder < 0 || !identity || write_file(folder, ".gitignore", "*\n", err) < 0 ||
	    write_file(slot, NOTE, identity, err) < 0)
		return -1;
	if (renameat2(slot, LOAN_HOME, project, CACHE_MOVE_FOLDER, RENAME_NOREPLACE) == 0)
		return 0;
	error_errno(err, "make " CACHE_MOVE_FOLDER);
	unlinkat(slot, NOTE, 0);
	return -1;
}

int cache_move_take(struct cache_move *cache_move, int slot, const char *root, struct error *err)
{
	autoclose int project = file_open_exact(root, O_PATH | O_DIRECTORY, err);
	autoclose int turn = project < 0 ? -1 : lock(slot, TURN, LOCK_EX, err);
	autoclose int users = turn < 0 ? -1 : lock(slot, USERS, LOCK_SH, err);

	if (users < 0 || (!is_ours(slot, project) && move_out(slot, project, err) < 0))
		return -1;
	*cache_move = (struct cache_move){ .held = true, .users = take_fd(&users) };
	return 0;
}

void cache_move_return(struct cache_move *cache_move, int slot, const char *root)
{
	bool held = cache_move->held;

	if (!held && !cache_move_is_out(slot))
		return;

	autoclose int project = file_open_exact(root, O_PATH | O_DIRECTORY, NULL);
	autoclose int turn = lock(slot, TURN, LOCK_EX, NULL);

	if (held) {
		flock(cache_move->users, LOCK_UN);
		close(cache_move->users);
		*cache_move = (struct cache_move){ 0 };
	}

	autoclose int alone = lock(slot, USERS, LOCK_EX | LOCK_NB, NULL);

	if (project < 0 || turn < 0 || alone < 0)
		return;

	bool ours = is_ours(slot, project);

	/* What took the folder's place while we held it, or will not move, is the command's doing.
	 */
	if (ours ? renameat(project, CACHE_MOVE_FOLDER, slot, LOAN_HOME) < 0 : held)
		tree_remove(project, CACHE_MOVE_FOLDER, NULL);
	unlinkat(slot, NOTE, 0);
}
