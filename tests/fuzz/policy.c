/* The input as a file of settings, in both formats: it is read, or refused with a cause. */
#include <assert.h>

#include "lib/base/dirs.h"
#include "lib/base/mem.h"
#include "lib/base/str.h"
#include "lib/policy/policy_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (!dirs_home() && dirs_init(NULL) < 0)
		abort();
	for (const char *const *path = WORDS("/p/.nvx.ini", "/p/.nvx-policy.json"); *path; path++) {
		autoclear(policy_file) source = { .path = xstrdup(*path), .base = xstrdup("/p") };
		struct error err = { 0 };

		buf_add(&source.bytes, data, size);
		if (policy_file_parse(&source, &err) < 0)
			assert(err.status == STATUS_BAD_CONFIG && strstr(err.text, *path));
	}
	return 0;
}
