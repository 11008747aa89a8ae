/* The first byte picks the command; the rest is its words, between NULs, and serves as specs and
 * patterns. */
#include <assert.h>
#include <string.h>

#include "lib/base/mem.h"
#include "lib/base/str.h"
#include "shims/manager.h"
#include "shims/wanted.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const commands[] = { "npm", "npx",  "pnpm", "pnpx", "yarn",
						"bun", "bunx", "uv",   "uvx",  "corepack" };
	autoclear(strv) argv = { 0 };
	autoclear(cmdline) cmdline = { 0 };

	if (size == 0)
		return 0;
	strv_add(&argv, commands[data[0] % ARRAY_LEN(commands)]);
	for (size_t at = 1; at < size; at += strlen(argv.items[argv.len - 1]) + 1)
		strv_take(&argv, xstrndup((const char *)data + at, size - at));

	cmdline_classify(&cmdline, manager_find(argv.items[0]), strv_words(&argv));
	assert(cmdline.manager && cmdline.reason && cmdline.program_at < argv.len);
	/* A query that may fetch a package is contained, and says so. */
	assert(cmdline.direct == (cmdline.class >= CLASS_SCRIPT && !cmdline.refusal &&
				  !str_starts(cmdline.reason, "may download a package")));
	assert(!cmdline.tool || (!cmdline.direct && cmdline.packages.len == 1));
	assert(!cmdline.tool_is_bare || cmdline.tool);

	autoclear(packages) wanted = { 0 };
	const struct job job = { .cmdline = cmdline, .project.cwd = (char *)"/" };

	wanted_collect(&wanted, &job, false);
	layout_covers(&cmdline.operands, argv.items[argv.len - 1]);
	return 0;
}
