/* Which package a URL is: by its path, or because metadata or the lockfile names it. */
#include "lib/base/mem.h"
#include "lib/base/str.h"
#include "lib/gateway/inspect/inspector.h"
#include "lib/gateway/routes.h"

/* Kept only where the path does not show what it is, or where it borrows its registry's login. */
struct named_file {
	char *key;
	const struct registry *registry;
	struct target target;
};

struct locked_url {
	char *key;
	const struct package *package;
};

struct digests {
	char *name;
	struct buf lines; /* Each is "ID" and then the digest in quotes. */
};

/* Clients differ in what they escape. */
static char *file_key(const struct url *url)
{
	autofree char *text = url_format(url);

	return url_decode(text) ?: take_ptr(&text);
}

/* @text may be relative to @base, the URL of its listing. */
static bool parse_file_url(struct url *url, const char *text, const char *base)
{
	if (!text || text[strcspn(text, ":/?#")] == ':')
		return text && url_parse(url, text, NULL) == 0;

	const char *authority = strstr(base, "//"), *root = strchr(authority + 2, '/');
	const char *end = str_starts(text, "//") ? authority
			  : *text == '/'	 ? root
						 : strrchr(base, '/') + 1;

	for (; str_starts(text, "../") || str_starts(text, "./"); text = strchr(text, '/') + 1)
		if (text[1] == '.' && end > root + 1)
			end = (const char *)memrchr(base, '/', (size_t)(end - 1 - base)) + 1;
	autofree char *whole = xasprintf("%.*s%s", (int)(end - base), base, text);

	return url_parse(url, whole, NULL) == 0;
}

/* Whether @release is at @usual, up to the version and the ending: "NAME/-/NAME-". */
static bool is_at(const struct release *release, const char *usual)
{
	return str_eq(str_after(str_after(release->url, usual), release->version), ".tgz");
}

static void learn_digests(struct inspector *inspector, const char *name,
			  const struct listing *listing)
{
	struct digests *digests = table_get(&inspector->digests, name, sizeof(*digests));

	buf_clear(&digests->lines);
	array_each(release, listing->releases, listing->release_count) {
		if (!release->digest.at)
			continue;
		buf_add_char(&digests->lines, '\n');
		buf_add_str(&digests->lines, release->id);
		span_append(&digests->lines, release->digest);
	}
}

char *files_digest(const struct inspector *inspector, const struct target *target)
{
	const struct digests *digests =
		target->id ? table_find(&inspector->digests, target->name) : NULL;
	autofree char *start = digests ? xasprintf("\n%s\"", target->id) : NULL;
	const char *digest =
		start ? str_after(strstr(buf_str(&digests->lines), start), start) : NULL;

	return digest ? xstrndup(digest, strcspn(digest, "\"")) : NULL;
}

/* An ecosystem other than @own that @host serves, or ECOSYSTEM_NONE. */
static enum ecosystem served_beside(struct gateway *gateway, const struct host *host,
				    enum ecosystem own)
{
	for (enum ecosystem each = ECOSYSTEM_FIRST; each < ECOSYSTEM_COUNT; each++)
		if (each != own && routes_home(gateway, host, each, NULL))
			return each;
	return ECOSYSTEM_NONE;
}

/*
 * Fill in @target from @url alone, which lies with @registry, and return its ecosystem. One host
 * can serve several, so what the file's own path shows counts for more than its registry.
 */
static enum ecosystem identify_path(struct gateway *gateway, const struct registry *registry,
				    const struct url *url, struct target *target)
{
	enum ecosystem own = registry->ecosystem;
	enum file_claim claim;
	enum ecosystem other = target_claimant(url, &claim);

	target_identify(target, own, url, routes_below(registry, url));
	if (!other && !target->name)
		other = served_beside(gateway, &url->host, own);
	if (target->kind == TARGET_LISTING || !other || other == own)
		return own;
	target_clear(target);
	target_identify(target, other, url, NULL);
	if (claim == CLAIM_NAME && !routes_home(gateway, &url->host, other, NULL)) {
		target_clear(target);
		target->kind = TARGET_FILE;
	}
	return other;
}

/* Returns whether @release's URL needs no entry, and is like that of every other release. */
static bool learn_file(struct inspector *inspector, const struct registry *registry,
		       const char *name, const struct release *release, const struct url *url)
{
	struct gateway *gateway = inspector->gateway;
	autoclear(target) target = { 0 };

	hosts_vouch(inspector, registry, url);

	const struct registry *nearest = routes_registry(gateway, url) ?: registry;
	bool shown = identify_path(gateway, nearest, url, &target) == registry->ecosystem &&
		     target.kind == TARGET_FILE && target.name;

	/* A listing cannot give its own name to what is plainly another package. */
	if (shown ? !routes_lendable(gateway, registry, name, url) : !*release->version)
		return str_eq(target.name, name) && str_eq(target.id, release->id);

	autofree char *key = file_key(url);
	struct named_file *file = table_get(&inspector->named_files, key, sizeof(*file));

	if (file->registry)
		return false;
	file->registry = registry;
	file->target = shown ? target
			     : (struct target){ TARGET_FILE, xstrdup(name),
						xstrdup(release->version), xstrdup(release->id) };
	if (shown)
		target = (struct target){ 0 };
	return false;
}

void files_learn(struct inspector *inspector, const struct registry *registry, const char *name,
		 const struct listing *listing)
{
	autofree char *base = listing_url(registry->ecosystem, registry->url, name);
	autofree char *usual = NULL;

	learn_digests(inspector, name, listing);
	array_each(release, listing->releases, listing->release_count) {
		autoclear(url) url = { 0 };

		if ((usual && is_at(release, usual)) || !parse_file_url(&url, release->url, base) ||
		    !learn_file(inspector, registry, name, release, &url))
			continue;

		const char *dash = strstr(release->url, "/-/");
		const char *version = dash ? strstr(dash, release->version) : NULL;

		if (version && !usual)
			usual = xstrndup(release->url, (size_t)(version - release->url));
	}
}

static const struct package *locked_at(struct inspector *inspector, const char *key)
{
	bool indexed = inspector->locked_files.len;

	packages_each(package, &inspector->locked) {
		autoclear(url) url = { 0 };

		if (indexed)
			break;
		autofree char *text = package->url && url_parse(&url, package->url, NULL) == 0
					      ? file_key(&url)
					      : xstrdup("");
		struct locked_url *file = table_get(&inspector->locked_files, text, sizeof(*file));

		file->package = package;
	}
	const struct locked_url *file = table_find(&inspector->locked_files, key);

	return file ? file->package : NULL;
}

static void set_registry(struct visit *visit, const struct registry *registry)
{
	struct inspection *inspection = visit->inspection;

	inspection->registry = registry ?: inspection->registry;
	inspection->below = routes_below(inspection->registry, inspection->url);
}

/* A file outside every registry's path belongs to the one that its package comes from. */
static void find_home(struct visit *visit, const char *name, const char *version)
{
	struct gateway *gateway = visit->inspector->gateway;
	const struct inspection *inspection = visit->inspection;
	const struct package *locked =
		packages_find(&visit->inspector->locked, visit->ecosystem, name, version);
	const struct registry *home =
		routes_home(gateway, &inspection->url->host, visit->ecosystem, name);

	if (inspection->below && inspection->registry->ecosystem == visit->ecosystem &&
	    !(home->scope && str_starts(name, home->scope)))
		return;
	if (locked && routes_is_on(locked->registry, &inspection->url->host))
		set_registry(visit, hosts_registry(gateway, locked->registry));
	else
		set_registry(visit, home);
}

/* What describes a file goes with that file. */
static bool identify_named(struct visit *visit, const char *key)
{
	struct inspection *inspection = visit->inspection;
	struct gateway *gateway = visit->inspector->gateway;
	bool sidecar = visit->target.kind == TARGET_SIDECAR && str_ends(key, ".metadata");
	autofree char *own = xstrndup(key, strlen(key) - (sidecar ? strlen(".metadata") : 0));
	const struct named_file *file = table_find(&visit->inspector->named_files, own);

	if (!file)
		return false;
	target_clear(&visit->target);
	visit->target =
		(struct target){ sidecar ? TARGET_SIDECAR : TARGET_FILE, xstrdup(file->target.name),
				 xstrdup(file->target.version), xstrdup(file->target.id) };
	visit->ecosystem = file->registry->ecosystem;
	set_registry(visit, file->registry);
	inspection->login =
		routes_lendable(gateway, file->registry, file->target.name, inspection->url);
	return true;
}

void files_identify(struct visit *visit)
{
	struct inspection *inspection = visit->inspection;
	struct gateway *gateway = visit->inspector->gateway;
	struct target *target = &visit->target;
	autofree char *key = file_key(inspection->url);

	target_clear(target);
	visit->package = NULL;
	visit->lead = NULL;
	visit->unproven = false;
	visit->ecosystem = identify_path(gateway, inspection->registry, inspection->url, target);
	if (identify_named(visit, key))
		return;

	const struct package *locked = locked_at(visit->inspector, key);
	bool shown =
		target->name && (target->kind == TARGET_FILE || target->kind == TARGET_SIDECAR);

	if (shown) {
		find_home(visit, target->name, target->version);

		const struct login *login = routes_lendable(gateway, inspection->registry,
							    target->name, inspection->url);

		inspection->login = locked ? login : NULL;
		visit->lead = login && !locked ? target->name : NULL;
	} else if (locked) {
		target_clear(target);
		target->kind = TARGET_FILE;
		visit->ecosystem = locked->ecosystem;
		visit->package = locked;
		visit->unproven = true;
		visit->lead = locked->name;
		find_home(visit, locked->name, locked->version);
	}
}
