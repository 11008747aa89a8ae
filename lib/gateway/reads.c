#include "lib/gateway/reads.h"

#include "lib/base/mem.h"
#include "lib/base/str.h"
#include "lib/base/url.h"
#include "lib/ecosystems/protocol.h"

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
	const struct protocol *protocol = protocol_of(ecosystem);
	const char *folder = protocol->service_folder;
	autofree char *whole = fold(path);
	autofree char *route = xstrndup(below ? below : "", below ? strcspn(below, "?") : 0);
	autofree char *folded = fold(route);
	bool reads = str_in(method, WORDS("GET", "HEAD"));

	if (str_matches(whole, accounts))
		return READ_REFUSED;
	if (!folder || !str_starts(folded + strspn(folded, "/"), folder))
		return reads ? READ_PACKAGES : READ_REFUSED;
	if (reads ? str_matches(route, protocol->services)
		  : str_eq(method, "POST") && str_in(below, protocol->queries))
		return READ_SERVICE;
	if (!reads)
		return READ_REFUSED;
	/* A package that is named like the folder has its files in it. */
	return str_starts(str_after(route, folder), folder) ? READ_PACKAGES : READ_UNKNOWN;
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
