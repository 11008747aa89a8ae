#include "lib/gateway/inspect/age.h"

#include "lib/base/str.h"
#include "lib/ecosystems/semver.h"

time_t age_passes(const struct check_rules *rules, time_t published)
{
	return published + (time_t)rules->min_age_hours * 3600;
}

bool age_exempt(const struct age *age, const char *version)
{
	return !age->rules->min_age_hours ||
	       package_listed(&age->rules->age_trusted, age->ecosystem, age->name) ||
	       packages_find(age->locked, age->ecosystem, age->name, version) ||
	       (age->pinned && packages_find(age->pinned, age->ecosystem, age->name, version));
}

static void add_pins(struct packages *pinned, enum ecosystem ecosystem, struct span needs)
{
	span_each(member, needs) {
		autofree char *name = span_string(member.key);
		autofree char *range = span_string(member.value);

		if (version_valid(range))
			packages_add(pinned, ecosystem, name, range);
	}
}

void age_collect_pins(const struct age *age, const struct listing *listing, struct packages *pinned)
{
	bool trusted = package_listed(&age->rules->age_trusted, age->ecosystem, age->name);

	array_each(release, listing->releases, listing->release_count) {
		if ((release->published &&
		     age_passes(age->rules, release->published) <= age->now) ||
		    !(trusted || (pinned->table.len && packages_find(pinned, age->ecosystem,
								     age->name, release->version))))
			continue;
		add_pins(pinned, age->ecosystem, release->needs);
		add_pins(pinned, age->ecosystem, release->optional);
	}
}

/* Prereleases are often labelled by commit, so that only their times put them in order. */
static const struct release *fall_back(const struct listing *listing, const struct release *from)
{
	const struct release *best = NULL;
	struct version ceiling, highest = { 0 }, version;

	if (!version_parse(&ceiling, from->version))
		return NULL;
	array_each(release, listing->releases, listing->release_count) {
		if (release->hidden || !version_parse(&version, release->version) ||
		    !version_same_channel(&version, &ceiling) ||
		    version_compare(&version, &ceiling) > 0)
			continue;

		bool by_time = best && *version.prerelease &&
			       release->published != best->published &&
			       memcmp(version.number, highest.number, sizeof(version.number)) == 0;

		if (!best || (by_time ? release->published > best->published
				      : version_compare(&version, &highest) > 0)) {
			best = release;
			highest = version;
		}
	}
	return best;
}

bool age_hide(const struct age *age, struct listing *listing)
{
	bool any = false;
	size_t moved = 0;

	array_each(release, listing->releases, listing->release_count) {
		/* The times can lag behind the versions, and then it is the newest that has none.
		 */
		if (!release->published && listing->dated)
			release->published = listing->modified;
		release->hidden = release->published &&
				  age_passes(age->rules, release->published) > age->now &&
				  !age_exempt(age, release->version);
		any |= release->hidden;
	}
	array_each(tag, listing->tags, listing->tag_count) {
		/* Each fall-back reads every release, so the number of them is bounded. */
		if (tag->original->hidden)
			tag->release = moved++ < 64 || str_eq(tag->name, "latest")
					       ? fall_back(listing, tag->original)
					       : NULL;
	}
	return any;
}

const struct release *age_obstacle(const struct age *age, const struct listing *listing,
				   const char *range)
{
	const struct tag *tag = listing_tag(listing, range);
	const struct release *first = NULL;

	if (tag)
		return tag->release ? NULL : tag->original;
	array_each(release, listing->releases, listing->release_count) {
		if (range && ecosystem_row(age->ecosystem)->admits(range, release->version) != 1)
			continue;
		if (!release->hidden)
			return NULL;
		if (!first || release->published < first->published)
			first = release;
	}
	return first;
}

const struct release *age_missed(const struct age *age, const struct listing *listing,
				 const char *range)
{
	const struct tag *tag = listing_tag(listing, range);
	const struct release *last = NULL;

	if (tag)
		return tag->original->hidden ? tag->original : NULL;
	array_each(release, listing->releases, listing->release_count) {
		if (!release->hidden || (last && release->published < last->published))
			continue;

		int admitted =
			range ? ecosystem_row(age->ecosystem)->admits(range, release->version) : -1;

		/* Nightly builds are always young, and nobody misses them unasked. */
		if (admitted > 0 || (admitted < 0 && !strpbrk(release->version, "-abcd")))
			last = release;
	}
	return last;
}
