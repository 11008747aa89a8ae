#include "lib/gateway/reads.h"

#include "lib/base/mem.h"
#include "lib/base/str.h"
#include "lib/base/url.h"

/* Below "-/", a registry of the npm protocol has its services. Any not listed here is refused. */
static const char *const queries[] = {
	"-/npm/v1/security/advisories/bulk",
	"-/npm/v1/security/audits",
	"-/npm/v1/security/audits/quick",
	NULL,
};

static const char *const services[] = {
	"-/ping",
	"-/v1/search",
	"-/npm/v1/keys",
	"-/npm/v1/attestations/*",
	"-/package/*/dist-tags",
	NULL,
};

/* Refused wherever they lie on the host. */
static const char *const accounts[] = {
	"*/-/whoami",
	"*/-/whoami[/?;]*",
	"*/-/user/*",
	"*/-/npm/v1/user*",
	"*/-/npm/v1/tokens*",
	"*/-/v1/login*",
	"*/-/v1/done*",
	"*/-/org/*",
	"*/-/team/*",
	"*/-rev/*",
	"*/git-receive-pack",
	"*/git-receive-pack[?;]*",
	"*=git-receive-pack*",
	"*[?&]write=*",
	NULL,
};

/* As a lenient server might read it. */
static char *fold(const char *text)
{
	char *folded = xstrdup(text);

	for (char *decoded; strchr(folded, '%') && (decoded = url_decode(folded)); folded = decoded)
		free(folded);
	return str_lower(folded);
}

enum read_kind reads_judge(enum ecosystem ecosystem, const char *method, const char *path,
			   const char *below)
{
	autofree char *whole = fold(path);
	autofree char *route = xstrndup(below ? below : "", below ? strcspn(below, "?") : 0);
	autofree char *folded = fold(route);
	bool reads = str_in(method, WORDS("GET", "HEAD"));

	if (str_matches(whole, accounts))
		return READ_REFUSED;
	if (ecosystem != ECOSYSTEM_NPM || !str_starts(folded + strspn(folded, "/"), "-/"))
		return reads ? READ_PACKAGES : READ_REFUSED;
	if (reads ? str_matches(route, services) : str_eq(method, "POST") && str_in(below, queries))
		return READ_SERVICE;
	/* The package called "-" has its files at "-/-/". */
	return reads && str_starts(route, "-/-/") ? READ_PACKAGES : READ_REFUSED;
}

static enum body_kind body_for(const char *path)
{
	static const struct {
		const char *ending;
		enum body_kind kind;
	} bodies[] = {
		{ "/git-upload-pack", BODY_GIT_FETCH },
		{ "/advisories/bulk", BODY_VERSIONS },
		{ "/audits", BODY_TREE },
		{ "/audits/quick", BODY_TREE },
		{ "/querybatch", BODY_OSV_BATCH },
	};

	array_each(body, bodies, ARRAY_LEN(bodies))
		if (str_ends(path, body->ending))
			return body->kind;
	return BODY_NONE;
}

const char *reads_excess(const struct http_request *request, const char *path, size_t query_max,
			 const char *const *fields)
{
	autoclear(strv) passed = { 0 };
	size_t passed_bytes = 0;

	http_fields_copy(&passed, &request->fields, fields);
	strv_each(field, &passed)
		passed_bytes += strlen(field);
	if (strcspn(path, "?") > READ_PATH_MAX)
		return "its path is over 1 KiB";
	if (strlen(strchrnul(path, '?')) > query_max)
		return query_max == READ_QUERY_MAX ? "its query is over 256 bytes"
						   : "its query is over 2 KiB";
	if (passed_bytes > READ_FIELDS_MAX)
		return "its headers are over 2 KiB";
	if (!str_eq(request->method, "POST"))
		return NULL;
	return bodies_check(body_for(path), &request->body,
			    http_field(&request->fields, "content-encoding"));
}
