/* A registry's metadata: once it is filtered, nothing young is left in it. */
#include <assert.h>

#include "lib/base/mem.h"
#include "lib/gateway/inspect/age.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void filter(enum ecosystem ecosystem, struct span text)
{
	const struct protocol *protocol = protocol_of(ecosystem);
	const struct check_rules rules = { .min_age_hours = 24 };
	const struct packages locked = { 0 };
	const struct age age = { &rules, &locked, ecosystem, "a", 1700000000, NULL };
	autoclear(listing) listing = { .text = text };
	autoclear(listing) again = { 0 };
	autoclear(buf) out = { 0 };
	size_t shown = 0;

	if (!protocol->read(&listing) || !age_hide(&age, &listing))
		return;
	age_obstacle(&age, &listing, "^1.0.0");
	age_missed(&age, &listing, "latest");
	array_each(release, listing.releases, listing.release_count)
		shown += !release->hidden;
	protocol->write(&listing, &out);
	again.text = (struct span){ buf_str(&out), buf_str(&out) + out.len };
	if (span_open(text).object && protocol->read(&again))
		assert(again.release_count <= shown);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	autofree char *path = xstrndup((const char *)data, size);

	for (enum ecosystem ecosystem = ECOSYSTEM_FIRST; ecosystem < ECOSYSTEM_COUNT; ecosystem++) {
		autoclear(target) target = { 0 };

		filter(ecosystem, (struct span){ (const char *)data, (const char *)data + size });
		target_identify(&target, ecosystem, &(struct url){ .path = path },
				size % 2 ? path : NULL);
	}
	return 0;
}
