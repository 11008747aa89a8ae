/*
 * nvx's marked block in the text of a startup file. Pure. The block notes what else was added for
 * its sake, so that taking it out restores every byte with no record kept elsewhere.
 */
#pragma once

#include "lib/base/buf.h"
#include "lib/base/error.h"

/* A file's text, cut around its blocks. */
struct startup_block {
	struct buf before; /* Up to the first block; all of the text if it has none. */
	struct buf after; /* The rest, without any further block. */
	bool found;
	bool ended_line; /* The last line of @before had no newline of its own. */
	unsigned made; /* 1 if the file was made for the block, and 1 more for each folder. */
};

/* Fails, naming the line, if a block has lost one of its two marks. */
MUST_CHECK int block_parse(struct startup_block *block, const char *text, size_t len,
			   struct error *err);

/* Make the block the last thing in the text. */
void block_move_last(struct startup_block *block);

/* Append the text to @out, with one block that holds @code, or with none for NULL. */
void block_render(const struct startup_block *block, const char *code, struct buf *out);

void startup_block_clear(struct startup_block *block);
