#include "launcher/shell/startup_block.h"

#include "lib/base/mem.h"
#include "lib/base/str.h"

#define BEGIN "# >>> nvx >>>"
#define END "# <<< nvx <<<"
#define ABOUT "# From `nvx setup`. `nvx setup --undo` takes it out."
#define ENDED_LINE "# Also added: the newline above."
#define MADE_FILE "# Also added: this file."
#define MADE_FOLDERS "# Also added: folders above this file: "
#define FOLDERS_MAX 8

static void read_note(struct startup_block *block, const char *line)
{
	uint64_t folders;

	if (str_eq(line, ENDED_LINE))
		block->ended_line = true;
	else if (str_eq(line, MADE_FILE))
		block->made = 1;
	else if (str_starts(line, MADE_FOLDERS) &&
		 str_to_uint(str_after(line, MADE_FOLDERS), FOLDERS_MAX, &folders))
		block->made = 1 + (unsigned)folders;
}

static int lost_mark(unsigned line, const char *mark, struct error *err)
{
	return error_set(err, "nvx's block at line %u has lost its \"%s\" line; mend or delete it",
			 line, mark);
}

int block_parse(struct startup_block *block, const char *text, size_t len, struct error *err)
{
	unsigned number = 0, begun = 0;

	for (size_t at = 0, size; at < len; at += size) {
		const char *newline = memchr(text + at, '\n', len - at);

		size = newline ? (size_t)(newline - text) + 1 - at : len - at;
		autofree char *copy = xstrndup(text + at, size);
		const char *line = str_trim(copy);

		number++;
		if (str_eq(line, BEGIN)) {
			if (begun)
				return lost_mark(begun, END, err);
			begun = number;
		} else if (str_eq(line, END)) {
			if (!begun)
				return lost_mark(number, BEGIN, err);
			begun = 0;
			block->found = true;
		} else if (!begun) {
			buf_add(block->found ? &block->after : &block->before, text + at, size);
		} else if (!block->found) {
			read_note(block, line);
		}
	}
	return begun ? lost_mark(begun, END, err) : 0;
}

void block_move_last(struct startup_block *block)
{
	if (!block->after.len)
		return;
	buf_add(&block->before, block->after.data, block->after.len);
	buf_clear(&block->after);
	block->ended_line = false;
}

void block_render(const struct startup_block *block, const char *code, struct buf *out)
{
	const char *before = buf_str(&block->before);
	size_t len = block->before.len;
	bool open_line = len && before[len - 1] != '\n';

	if (!code && block->ended_line && len && !open_line && !block->after.len)
		len--;
	buf_add(out, before, len);
	if (code) {
		buf_addf(out, "%s" BEGIN "\n" ABOUT "\n", open_line ? "\n" : "");
		if (open_line || block->ended_line)
			buf_add_str(out, ENDED_LINE "\n");
		if (block->made)
			buf_add_str(out, MADE_FILE "\n");
		if (block->made > 1)
			buf_addf(out, MADE_FOLDERS "%u\n", block->made - 1);
		buf_addf(out, "%s" END "\n", code);
	}
	buf_add(out, buf_str(&block->after), block->after.len);
}

void startup_block_clear(struct startup_block *block)
{
	buf_clear(&block->before);
	buf_clear(&block->after);
}
