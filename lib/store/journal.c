#include "lib/store/journal.h"

#include <inttypes.h>
#include <sys/random.h>
#include <sys/stat.h>

#include "lib/base/dirs.h"
#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/tree.h"
#include "lib/store/lease.h"
#include "lib/store/state.h"

#define AREA "running"
#define NOTES "notes"
#define NOTES_MAX ((size_t)256 << 20)

static void hold(struct journal *journal, const char *name, int folder)
{
	journal->path = xasprintf("%s/" AREA "/%s", dirs_state(), name);
	journal->folder = folder;
}

int journal_begin(struct journal *journal, const struct buf *notes, struct error *err)
{
	autoclose int area = state_open(AREA, err);
	uint64_t random;

	if (area < 0)
		return -1;
	if (getentropy(&random, sizeof(random)) < 0)
		return error_errno(err, "getentropy");
	autofree char *name = xasprintf("%016" PRIx64, random);
	int folder = lease_take(area, name, err);

	if (folder < 0)
		return -1;
	hold(journal, name, folder);
	if (file_replace(folder, NOTES, notes->data, notes->len, 0600, err) == 0)
		return 0;
	journal_end(journal);
	return -1;
}

void journal_beat(const struct journal *journal)
{
	if (journal->path)
		futimens(journal->folder, NULL);
}

void journal_times(const struct journal *journal, time_t *begun, time_t *beat)
{
	struct stat st;

	if (journal->path && fstatat(journal->folder, NOTES, &st, 0) == 0)
		*begun = st.st_mtime;
	if (journal->path && fstat(journal->folder, &st) == 0)
		*beat = st.st_mtime;
}

void journal_list(struct strv *names)
{
	autofree char *area = path_join(dirs_state(), AREA);
	autoclosedir DIR *stream = opendir(area);

	for (struct dirent *entry; stream && (entry = tree_next(stream));)
		strv_add(names, entry->d_name);
}

bool journal_adopt(struct journal *journal, const char *name, struct buf *notes)
{
	autofree char *path = xasprintf("%s/" AREA "/%s", dirs_state(), name);
	int folder = lease_seize(AT_FDCWD, path);

	if (folder < 0)
		return false;
	hold(journal, name, folder);
	if (file_read(folder, NOTES, NOTES_MAX, notes, NULL) == 0)
		return true;
	/* Its run died before the command could start. */
	journal_end(journal);
	return false;
}

void journal_end(struct journal *journal)
{
	if (!journal->path)
		return;
	tree_remove(AT_FDCWD, journal->path, NULL);
	close(journal->folder);
	free(take_ptr(&journal->path));
}
