/* What a run leaves in the state while it lasts, so that another can finish for it if it is killed.
 */
#pragma once

#include <time.h>

#include "lib/base/buf.h"
#include "lib/base/error.h"
#include "lib/base/strv.h"

struct journal {
	char *path; /* NULL when there is none. */
	int folder; /* Open while @path is set. */
};

/* Store @notes in a new journal, which is ours until it is ended or we die. */
MUST_CHECK int journal_begin(struct journal *journal, const struct buf *notes, struct error *err);

/* Note that the run is still going. */
void journal_beat(const struct journal *journal);

/* When it was begun, and its last beat. */
void journal_times(const struct journal *journal, time_t *begun, time_t *beat);

/* Add the name of every journal, live or not. */
void journal_list(struct strv *names);

/* Take over the journal @name, and read its notes. False if its run is alive, or it is gone. */
bool journal_adopt(struct journal *journal, const char *name, struct buf *notes);

/* Remove it. */
void journal_end(struct journal *journal);
