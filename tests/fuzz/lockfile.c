/* The input as each manager's lockfile, and as stored answers: what is read survives the trip. */
#include "shims/lockfile.h"

#include <assert.h>

#include "lib/base/mem.h"
#include "lib/checks/answers.h"
#include "shims/manager.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void try_format(const struct lockfile_format *format, const uint8_t *data, size_t size)
{
	autoclear(lock_graph) graph = { .dir = xstrdup("/nonexistent") };
	autoclear(lockfile) lockfile = { .graph = &graph };
	autoclear(packages) again = { 0 };
	autoclear(buf) text = { 0 }, lines = { 0 };
	struct error err;

	buf_add(&text, data, size);
	if (lockfile_parse(&lockfile, format, &text, &err) < 0)
		return;
	packages_each(package, &lockfile.packages)
		lock_graph_skips(&graph, package);
	packages_format(&lockfile.packages, &lines);
	packages_parse(&again, lines.data);
	assert(again.table.len == lockfile.packages.table.len);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	autofree char *text = xstrndup((const char *)data, size);
	autoclear(answers) answers = { 0 };

	for (const struct manager *const *manager = managers; *manager; manager++)
		if ((*manager)->lockfile)
			try_format((*manager)->lockfile, data, size);
	answers_parse(&answers, text, 0);
	return 0;
}
