/* Which hosts serve packages: a registry's metadata can open one, a lockfile only end a tunnel. */
#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "lib/gateway/inspect/inspector.h"
#include "lib/gateway/routes.h"

/* A client that has kept the metadata asks for the file alone, so its cache's hosts are kept. */
#define HOSTS_FILE "file-hosts1"
#define HOSTS_FILE_MAX (1 << 20)

/* How many listings are read for the sake of one unknown host. */
#define SEARCH_MAX 6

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

void hosts_vouch(struct inspector *inspector, const struct registry *registry,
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

const struct registry *hosts_registry(struct gateway *gateway, const char *text)
{
	autoclear(url) url = { 0 };

	return text && url_parse(&url, text, NULL) == 0 ? routes_registry(gateway, &url) : NULL;
}

static bool recall_host(struct inspector *inspector, const struct host *host)
{
	autoclear(strv) lines = { 0 };

	read_hosts(inspector, &lines);
	strv_each(line, &lines) {
		char *origin = line;
		const char *base = strsep(&origin, " ");
		const struct registry *registry = hosts_registry(inspector->gateway, base);
		autoclear(url) url = { 0 };

		if (registry && routes_is_on(origin, host) && url_parse(&url, origin, NULL) == 0) {
			hosts_vouch(inspector, registry, &url);
			return true;
		}
	}
	return false;
}

/* The listings that might name a host, which are read in turn until one does. */
struct host_search {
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

static void search_on(struct host_search *search)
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
	struct host_search *search = context;
	const struct lead *lead = &search->leads[search->next++];
	autoclear(listing) listing = { 0 };

	if (metadata_read(&listing, lead->registry->ecosystem, document))
		files_learn(search->inspector, lead->registry, lead->name, &listing);
	table_each(struct table_key, line, &search->inspector->file_hosts)
		if (routes_is_on(strchr(line->key, ' ') + 1, &search->host))
			search->next = search->count;
	search_on(search);
}

static void add_lead(struct host_search *search, const char *url, const struct package *package)
{
	const struct registry *registry = hosts_registry(search->inspector->gateway, url);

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

	struct host_search *search = xcalloc(1, sizeof(*search));

	*search = (struct host_search){ inspector, *host, .done = done, .context = context };
	packages_each(package, &inspector->locked) {
		if (search->count == SEARCH_MAX || !routes_is_on(package->url, host))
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

bool inspect_locks_host(const struct inspector *inspector, const struct host *host)
{
	packages_each(package, &inspector->locked)
		if (routes_is_on(package->url, host) || routes_is_on(package->registry, host))
			return true;
	return false;
}

/* The registry that @package's entry names, or that its file's URL shows; or NULL. */
static char *locked_registry(const struct package *package)
{
	autofree char *usual = xasprintf("/%s/-/", package->name);
	const char *at = package->url ? strstr(package->url, usual) : NULL;

	return at ? xstrndup(package->url, (size_t)(at + 1 - package->url))
		  : xstrdup(package->registry);
}

void inspect_adopt_locked(struct inspector *inspector, const struct host *host)
{
	struct gateway *gateway = inspector->gateway;

	packages_each(package, &inspector->locked) {
		autofree char *url = locked_registry(package);

		if (routes_is_on(url, host))
			routes_adopt(gateway, package->ecosystem, url, false);
	}
	packages_each(package, &inspector->locked)
		if (routes_is_on(package->url, host) &&
		    !routes_home(gateway, host, package->ecosystem, NULL))
			routes_adopt(gateway, package->ecosystem, package->url, true);
}
