/* Where a registry keeps its package files: its own metadata says so, and nothing else can. */
#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "lib/gateway/inspect/inspector.h"

/* A client that has kept the metadata asks for the file alone, so its cache's hosts are kept. */
#define HOSTS_FILE "file-hosts1"
#define HOSTS_FILE_MAX (1 << 20)

/* How many listings are read for the sake of one unknown host. */
#define SEARCH_MAX 6

struct odd_file {
	char *url; /* Without its query. */
	struct target target;
};

struct digests {
	char *name;
	struct buf lines; /* Each is "ID" and then the digest in quotes. */
};

static char *file_key(const struct url *url)
{
	char *key = url_format(url);

	key[strcspn(key, "?")] = '\0';
	return key;
}

static void read_hosts(const struct inspector *inspector, struct strv *lines)
{
	const char *dir = inspector->rules->record_dir;
	autofree char *path = dir ? path_join(dir, HOSTS_FILE) : NULL;
	autoclear(buf) text = { 0 };

	if (path && file_read(AT_FDCWD, path, HOSTS_FILE_MAX, &text, NULL) == 0)
		strv_split(lines, buf_str(&text), "\n");
}

static void keep_host(const struct inspector *inspector, const char *line)
{
	autoclear(strv) lines = { 0 };

	read_hosts(inspector, &lines);
	if (!inspector->rules->record_dir || !strv_add_new(&lines, line))
		return;

	autofree char *path = path_join(inspector->rules->record_dir, HOSTS_FILE);
	autofree char *text = strv_join(&lines, "\n");

	if (file_replace(AT_FDCWD, path, text, strlen(text), 0600, NULL) < 0)
		unlink(path);
}

static void vouch(struct inspector *inspector, const struct registry *registry,
		  const struct url *url)
{
	autofree char *origin =
		url_format(&(struct url){ .tls = url->tls, .host = url->host, .path = "/" });
	autofree char *line = xasprintf("%s %s", registry->url, origin);

	if (table_find(&inspector->file_hosts, line))
		return;
	table_get(&inspector->file_hosts, line, sizeof(struct table_key));
	inspection_file_host(inspector->gateway, registry, url);
	if (!str_starts(registry->url, origin))
		keep_host(inspector, line);
}

static bool parse_file_url(struct url *url, const char *text, const struct registry *registry)
{
	autofree char *whole =
		str_starts(text, "//")
			? xasprintf("%.*s%s", (int)strcspn(registry->url, "/"), registry->url, text)
			: NULL;

	return text && url_parse(url, whole ? whole : text, NULL) == 0;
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

void files_learn(struct inspector *inspector, const struct registry *registry, const char *name,
		 const struct listing *listing)
{
	autofree char *usual = NULL;

	learn_digests(inspector, name, listing);
	array_each(release, listing->releases, listing->release_count) {
		autoclear(url) url = { 0 };
		autoclear(target) target = { 0 };

		if ((usual && is_at(release, usual)) ||
		    !parse_file_url(&url, release->url, registry))
			continue;
		vouch(inspector, registry, &url);
		target_identify(&target, registry->ecosystem, &url, NULL);
		if (str_eq(target.name, name) && str_eq(target.id, release->id)) {
			const char *dash = strstr(release->url, "/-/");
			const char *version = dash ? strstr(dash, release->version) : NULL;

			if (version && !usual)
				usual = xstrndup(release->url, (size_t)(version - release->url));
		} else if (!target.name && *release->version) {
			autofree char *key = file_key(&url);
			struct odd_file *file =
				table_get(&inspector->odd_files, key, sizeof(*file));

			if (!file->target.name)
				file->target = (struct target){ TARGET_FILE, xstrdup(name),
								xstrdup(release->version),
								xstrdup(release->id) };
		}
	}
}

bool files_identify(const struct inspector *inspector, const struct url *url, struct target *target)
{
	autofree char *key = inspector->odd_files.len ? file_key(url) : NULL;
	const struct odd_file *file = key ? table_find(&inspector->odd_files, key) : NULL;

	if (file)
		*target =
			(struct target){ TARGET_FILE, xstrdup(file->target.name),
					 xstrdup(file->target.version), xstrdup(file->target.id) };
	return file != NULL;
}

static const struct registry *known_registry(struct gateway *gateway, const char *text)
{
	autoclear(url) url = { 0 };

	return text && url_parse(&url, text, NULL) == 0 ? routes_registry(gateway, &url) : NULL;
}

static bool is_on(const char *text, const struct host *host)
{
	autoclear(url) url = { 0 };

	return text && url_parse(&url, text, NULL) == 0 && host_eq(&url.host, host);
}

static bool recall_host(struct inspector *inspector, const struct host *host)
{
	autoclear(strv) lines = { 0 };

	read_hosts(inspector, &lines);
	strv_each(line, &lines) {
		char *origin = line;
		const char *base = strsep(&origin, " ");
		const struct registry *registry = known_registry(inspector->gateway, base);
		autoclear(url) url = { 0 };

		if (registry && is_on(origin, host) && url_parse(&url, origin, NULL) == 0) {
			vouch(inspector, registry, &url);
			return true;
		}
	}
	return false;
}

/* The listings that might name a host, which are read in turn until one does. */
struct search {
	struct inspector *inspector;
	struct host host;
	struct lead {
		const struct registry *registry;
		const char *name;
	} leads[SEARCH_MAX];
	size_t count;
	size_t next;
	void (*done)(void *context);
	void *context;
};

static void search_done(void *context, struct document *document);

static void search_on(struct search *search)
{
	for (; search->next < search->count; search->next++) {
		const struct lead *lead = &search->leads[search->next];

		if (metadata_fetch(search->inspector->gateway, lead->registry, lead->name,
				   search_done, search))
			return;
	}
	search->done(search->context);
	free(search);
}

static void search_done(void *context, struct document *document)
{
	struct search *search = context;
	const struct lead *lead = &search->leads[search->next++];
	autoclear(listing) listing = { 0 };

	if (metadata_read(&listing, lead->registry->ecosystem, document))
		files_learn(search->inspector, lead->registry, lead->name, &listing);
	table_each(struct table_key, line, &search->inspector->file_hosts)
		if (is_on(strchr(line->key, ' ') + 1, &search->host))
			search->next = search->count;
	search_on(search);
}

static void add_lead(struct search *search, const char *url, const struct package *package)
{
	const struct registry *registry = known_registry(search->inspector->gateway, url);

	if (registry && registry->ecosystem == package->ecosystem && search->count < SEARCH_MAX &&
	    (!registry->scope || str_starts(str_after(package->name, registry->scope), "/")))
		search->leads[search->count++] = (struct lead){ registry, package->name };
}

void inspect_unknown_host(struct inspector *inspector, const struct host *host,
			  void (*done)(void *context), void *context)
{
	const struct gateway_spec *spec = &inspector->gateway->spec;

	if (recall_host(inspector, host)) {
		done(context);
		return;
	}

	struct search *search = xcalloc(1, sizeof(*search));

	*search = (struct search){ inspector, *host, .done = done, .context = context };
	packages_each(package, &inspector->locked) {
		if (search->count == SEARCH_MAX || !is_on(package->url, host))
			continue;
		if (package->registry) {
			add_lead(search, package->registry, package);
			continue;
		}
		array_each(registry, spec->registries, spec->registry_count)
			add_lead(search, registry->url, package);
		strv_each(url, &spec->defaults)
			add_lead(search, url, package);
	}
	search_on(search);
}
