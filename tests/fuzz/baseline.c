/* The input is a killed run's journal, and a project's settings file. */
#include <assert.h>
#include <string.h>

#include "lib/project/changes.h"
#include "lib/project/guarded_keys.h"
#include "shims/manager.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void load(const struct file_rules *rules, const struct buf *stored)
{
	autoclear(baseline) baseline = { 0 }, nothing = { 0 }, again = { 0 };
	autoclear(changes) changes = { 0 };
	autoclear(buf) copy = { 0 };

	if (baseline_load(&baseline, stored, rules, NULL) < 0)
		return;
	changes_find(&changes, &baseline, &nothing);
	changes_find(&changes, &nothing, &baseline);
	baseline_store(&baseline, &copy);
	int loaded = baseline_load(&again, &copy, rules, NULL);

	assert(loaded == 0 && again.count == baseline.count);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char header[] = "nvx baseline 1\0/app\0npm install";
	static struct file_rules rules;
	autoclear(buf) stored = { 0 }, text = { 0 }, empty = { 0 };
	autoclear(strv) keys = { 0 };

	if (!rules.count)
		file_rules_init(&rules, manager_layouts());
	buf_add(&stored, header, sizeof(header));
	buf_add(&stored, data, size);
	load(&rules, &stored);

	buf_add(&text, data, size);
	settings_new_keys(file_rules_named(&rules, ".npmrc"), &text, &text, &keys);
	assert(keys.len == 0);
	settings_new_keys(file_rules_named(&rules, ".npmrc"), &empty, &text, &keys);
	return 0;
}
