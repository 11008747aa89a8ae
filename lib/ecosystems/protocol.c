#include "lib/ecosystems/protocol.h"

#include "lib/base/mem.h"
#include "lib/base/str.h"

/* @path as a server reads it, so that no other spelling of a file's URL goes unjudged. */
static char *plain_path(const char *path)
{
	autofree char *bare = xstrndup(path, strcspn(path, "?"));
	autofree char *decoded = url_decode(bare);
	autoclear(strv) segments = { 0 };

	strv_split(&segments, decoded ? decoded : bare, "/");
	strv_each(segment, &segments)
		segment[strcspn(segment, ";")] = '\0';
	return strv_join(&segments, "/");
}

void target_identify(struct target *target, enum ecosystem ecosystem, const struct url *url,
		     const char *below)
{
	autofree char *path = plain_path(url->path);
	autofree char *rest = below ? plain_path(below) : NULL;

	protocol_of(ecosystem)->identify(target, path, rest);
}

void target_clear(struct target *target)
{
	free(target->name);
	free(target->version);
	free(target->id);
	*target = (struct target){ 0 };
}

enum ecosystem target_claimant(const struct url *url, enum file_claim *claim)
{
	enum ecosystem claimant = ECOSYSTEM_NONE;

	*claim = CLAIM_NONE;
	for (enum ecosystem each = ECOSYSTEM_FIRST; each < ECOSYSTEM_COUNT; each++) {
		enum file_claim own = protocol_of(each)->claim(url);

		if (own > *claim) {
			*claim = own;
			claimant = each;
		}
	}
	return claimant;
}

char *listing_url(enum ecosystem ecosystem, const char *registry, const char *name)
{
	autofree char *path = protocol_of(ecosystem)->listing_path(name);

	return xasprintf("%s%s%s", registry, str_ends(registry, "/") ? "" : "/", path);
}

const struct tag *listing_tag(const struct listing *listing, const char *name)
{
	array_each(tag, listing->tags, listing->tag_count)
		if (str_eq(tag->name, name))
			return tag;
	return NULL;
}

void listing_clear(struct listing *listing)
{
	array_each(release, listing->releases, listing->release_count) {
		free(release->id);
		free(release->version);
		free(release->url);
	}
	array_each(tag, listing->tags, listing->tag_count)
		free(tag->name);
	free(listing->releases);
	free(listing->tags);
	*listing = (struct listing){ 0 };
}
