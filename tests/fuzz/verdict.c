/* The first byte picks the command; the rest is its words, between NULs, and serves as specs and
 * patterns. */
#include <assert.h>
#include <string.h>

#include "lib/base/mem.h"
#include "shims/manager.h"
#include "shims/wanted.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const commands[] = { "npm", "npx",  "pnpm", "pnpx", "yarn",
						"bun", "bunx", "uv",   "uvx",  "corepack" };
	autoclear(strv) argv = { 0 };
	autoclear(verdict) verdict = { 0 };

	if (size == 0)
		return 0;
	strv_add(&argv, commands[data[0] % ARRAY_LEN(commands)]);
	for (size_t at = 1; at < size; at += strlen(argv.items[argv.len - 1]) + 1)
		strv_take(&argv, xstrndup((const char *)data + at, size - at));

	verdict_classify(&verdict, manager_find(argv.items[0]), strv_words(&argv));
	assert(verdict.manager && verdict.reason && verdict.program_at < argv.len);
	assert(verdict.direct == (verdict.class >= CLASS_SCRIPT && !verdict.refusal));
	assert(!verdict.tool || (!verdict.direct && verdict.packages.len == 1));
	assert(!verdict.tool_is_bare || verdict.tool);

	autoclear(packages) wanted = { 0 };
	const struct job job = { .verdict = verdict, .project.cwd = (char *)"/" };

	wanted_collect(&wanted, &job, false);
	layout_covers(&verdict.operands, argv.items[argv.len - 1]);
	return 0;
}
