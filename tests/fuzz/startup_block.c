/* The input is a shell startup file. */
#include <assert.h>
#include <string.h>

#include "launcher/shell/startup_block.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void edit(const struct buf *text, const char *code, struct buf *out)
{
	autoclear(startup_block) block = { 0 };
	int parsed = block_parse(&block, text->data, text->len, NULL);

	assert(parsed == 0);
	block_render(&block, code, out);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	autoclear(startup_block) block = { 0 };
	autoclear(buf) once = { 0 }, twice = { 0 }, undone = { 0 };

	if (block_parse(&block, (const char *)data, size, NULL) < 0)
		return 0;
	block_render(&block, "code\n", &once);
	edit(&once, "code\n", &twice);
	assert(once.len == twice.len && memcmp(once.data, twice.data, once.len) == 0);
	edit(&once, NULL, &undone);
	assert(block.found || (undone.len == size && memcmp(buf_str(&undone), data, size) == 0));
	return 0;
}
