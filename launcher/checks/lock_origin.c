#include "launcher/checks/lock_origin.h"

#include "launcher/egress/ca_file.h"
#include "launcher/egress/default_registry.h"
#include "lib/base/mem.h"
#include "lib/base/process.h"
#include "lib/base/str.h"
#include "lib/ecosystems/protocol.h"
#include "lib/gateway_api/download_sources.h"

struct origins {
	struct plan *plan;
	struct host usual;
	bool learned;
};

static bool is_on(const char *text, const struct host *host)
{
	autoclear(url) url = { 0 };

	/* An old lockfile may name a registry by plain http, so the port does not count. */
	return text && url_parse(&url, text, NULL) == 0 && str_eq(url.host.name, host->name) &&
	       (url.host.port == host->port || url.host.port == 80 || host->port == 80);
}

struct tally {
	char *host;
	size_t count;
};

/* The host that has the files of more than half of the packages, if one has. */
static struct host usual_host(const struct packages *packages)
{
	struct table tallies = { 0 };
	struct host usual = { 0 };

	packages_each(package, packages) {
		autoclear(url) url = { 0 };

		if (!package->url || url_parse(&url, package->url, NULL) < 0)
			continue;

		struct tally *tally = table_get(&tallies, url.host.name, sizeof(*tally));

		if (++tally->count > packages->table.len / 2)
			usual = url.host;
	}
	table_release(&tallies, NULL);
	return usual;
}

static bool is_known(const struct gateway_spec *spec, const struct host *host)
{
	array_each(registry, spec->registries, spec->registry_count)
		if (is_on(registry->url, host))
			return true;
	strv_each(url, &spec->defaults)
		if (is_on(url, host))
			return true;
	return false;
}

/* If this fails, as where no sandbox can be made, the defaults stay unknown. */
static void learn_defaults(struct plan *plan)
{
	struct error err;
	pid_t child;

	if (default_registry_recall(plan, &plan->gateway, &err) < 0 || !plan->gateway.can_learn)
		return;

	autoclose int done =
		ca_file_open(&plan->ca, &err) < 0
			? -1
			: default_registry_search(
				  plan, &plan->gateway,
				  &(struct defaults_query){ .depth = LEARN_DEFAULT }, &child, &err);

	if (done >= 0 &&
	    (process_wait(child) < 0 || default_registry_recall(plan, &plan->gateway, &err) < 0))
		strv_clear(&plan->gateway.defaults);
}

/* A lockfile names each Python package's index, but only that index knows where its files are. */
static bool is_registry_host(struct origins *origins, const struct package *package,
			     const struct host *host)
{
	const struct gateway_spec *spec = &origins->plan->gateway;

	if (is_known(spec, host) || is_on(package->registry, host))
		return true;
	if (download_sources_has_host(host))
		return false;
	if (!package->registry && !origins->learned) {
		origins->learned = true;
		learn_defaults(origins->plan);
	}
	if (!package->registry && spec->defaults.len)
		return is_known(spec, host);
	return host_eq(host, &origins->usual);
}

/* A URL that is only a path lies below the registry. */
static bool is_its_file(struct origins *origins, const struct package *package, const char *text)
{
	autoclear(url) url = { 0 };
	autoclear(target) target = { 0 };
	bool relative = !strchr(text, ':');

	if (relative)
		url.path = xstrndup(text, strcspn(text, "#"));
	else if (url_parse(&url, text, NULL) < 0)
		return false;
	target_identify(&target, package->ecosystem, &url, NULL);
	return str_eq(target.name, package->name) && str_eq(target.version, package->version) &&
	       (relative ? strstr(text, "/-/") != NULL
			 : is_registry_host(origins, package, &url.host));
}

void origin_find_moved(struct plan *plan, const struct lockfile *lockfile, struct packages *moved)
{
	struct origins origins = { plan, usual_host(&lockfile->packages), false };

	packages_each(package, &lockfile->packages)
		if (package->url && !is_its_file(&origins, package, package->url))
			packages_add(moved, package->ecosystem, package->name, package->version);
	array_each(file, lockfile->files, lockfile->file_count)
		if (!is_its_file(&origins, file->package, file->url))
			packages_add(moved, file->package->ecosystem, file->package->name,
				     file->package->version);
}
