/* The input is a git settings file. */
#include <assert.h>
#include <string.h>

#include "lib/base/mem.h"
#include "lib/project/gitconfig.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	autofree char *text = xstrndup((const char *)data, size);
	autoclear(gitconfig) config = { 0 }, again = { 0 };

	gitconfig_has_secret(text);
	gitconfig_parse(&config, text);
	autofree char *scrubbed = gitconfig_scrub(&config);

	/* No value can break out of its quotes and become a setting. */
	gitconfig_parse(&again, scrubbed);
	assert(again.len <= config.len);
	array_each(item, again.items, again.len)
		assert(strcmp(item->key, "extraheader") != 0);
	return 0;
}
