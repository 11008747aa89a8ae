#include "lib/gateway_api/download_sources.h"

#include <fnmatch.h>

#include "lib/base/mem.h"
#include "lib/base/str.h"

/* A "*" stays within one segment. A final "/" takes in all that lies below. All are https. */
static const struct download_source {
	const char *host;
	const char *methods;
	const char *path;
} sources[] = {
	/* Node's headers, and Node itself. */
	{ "nodejs.org", "GET HEAD", "/download/" },
	{ "nodejs.org", "GET HEAD", "/dist/" },
	{ "unofficial-builds.nodejs.org", "GET HEAD", "/download/" },

	/* GitHub. A manager asks with HEAD whether a repository is public. */
	{ "github.com", "GET HEAD", "/*/*/releases/download/" },
	{ "github.com", "GET HEAD", "/*/*/releases/latest/download/" },
	{ "github.com", "GET HEAD", "/*/*/archive/" },
	{ "github.com", "GET HEAD", "/*/*/tarball/" },
	{ "github.com", "HEAD", "/*/*" },
	{ "github.com", "git", "/*/*/info/refs" },
	{ "github.com", "git", "/*/*/git-upload-pack" },
	{ "codeload.github.com", "GET HEAD", "/*/*/tar.gz/" },
	{ "codeload.github.com", "GET HEAD", "/*/*/legacy.tar.gz/" },
	{ "codeload.github.com", "GET HEAD", "/*/*/zip/" },
	{ "api.github.com", "GET HEAD", "/repos/*/*/tarball" },
	{ "api.github.com", "GET HEAD", "/repos/*/*/tarball/" },
	{ "api.github.com", "GET HEAD", "/repos/*/*/commits/" },
	{ "api.github.com", "GET HEAD", "/repos/*/*/releases" },
	{ "api.github.com", "GET HEAD", "/repos/*/*/releases/" },
	{ "raw.githubusercontent.com", "GET HEAD", "/*/*/*/" },

	/* Releases of Yarn, builds of Python, and the tools that uv fetches for itself. */
	{ "repo.yarnpkg.com", "GET HEAD", "/tags" },
	{ "repo.yarnpkg.com", "GET HEAD", "/*/packages/" },
	{ "classic.yarnpkg.com", "GET HEAD", "/latest.js" },
	{ "releases.astral.sh", "GET HEAD", "/github/*/releases/download/" },
	{ "releases.astral.sh", "GET HEAD", "/github/versions/" },
	{ "downloads.python.org", "GET HEAD", "/pypy/" },

	/* uv's own audit and malware check. */
	{ "api.osv.dev", "POST", "/v1/querybatch" },
	{ "api.osv.dev", "GET", "/v1/vulns/*" },

	/* Playwright */
	{ "cdn.playwright.dev", "GET HEAD", "/builds/" },
	{ "cdn.playwright.dev", "GET HEAD", "/dbazure/download/playwright/" },
	{ "cdn.playwright.dev", "GET HEAD", "/chrome-for-testing-public/" },
	{ "playwright.download.prss.microsoft.com", "GET HEAD", "/dbazure/download/playwright/" },
	{ "playwright.azureedge.net", "GET HEAD", "/builds/" },

	/* Puppeteer */
	{ "storage.googleapis.com", "GET HEAD", "/chrome-for-testing-public/" },
	{ "storage.googleapis.com", "GET HEAD", "/chromium-browser-snapshots/" },
	{ "googlechromelabs.github.io", "GET HEAD", "/chrome-for-testing/" },
	{ "archive.mozilla.org", "GET HEAD", "/pub/firefox/" },
	{ "product-details.mozilla.org", "GET HEAD", "/1.0/firefox_versions.json" },

	/* Cypress */
	{ "download.cypress.io", "GET HEAD", "/desktop" },
	{ "download.cypress.io", "GET HEAD", "/desktop/" },
	{ "cdn.cypress.io", "GET HEAD", "/desktop/" },

	/* Electron's headers; its binaries are GitHub releases. */
	{ "electronjs.org", "GET HEAD", "/headers/" },
	{ "www.electronjs.org", "GET HEAD", "/headers/" },
	{ "artifacts.electronjs.org", "GET HEAD", "/headers/" },

	/* onnxruntime-node's GPU libraries. */
	{ "api.nuget.org", "GET HEAD", "/v3/index.json" },
	{ "api.nuget.org", "GET HEAD", "/v3-flatcontainer/microsoft.ml.onnxruntime*/" },

	/* Prisma */
	{ "binaries.prisma.sh", "GET HEAD", "/all_commits/" },
};

#define GITHUB "url.https://github.com/.insteadOf"

const char *const sources_git_rewrites[] = {
	GITHUB, "ssh://git@github.com/", GITHUB, "git+ssh://git@github.com/",
	GITHUB, "git@github.com:",	 GITHUB, "git://github.com/",
	NULL,
};

bool download_sources_has_host(const struct host *host)
{
	array_each(source, sources, ARRAY_LEN(sources))
		if (host->port == 443 && str_eq(host->name, source->host))
			return true;
	return false;
}

bool download_sources_is_git_fetch(const char *method, const char *path)
{
	const char *query = strchr(path, '?');

	if (str_eq(method, "POST"))
		return !query && str_ends(path, "/git-upload-pack");
	return str_eq(method, "GET") && str_eq(query, "?service=git-upload-pack") &&
	       str_ends(path, "/info/refs?service=git-upload-pack");
}

static bool fits(const struct download_source *source, const char *method, const char *path)
{
	bool below = str_ends(source->path, "/");
	autofree char *pattern = xasprintf("%s%s", source->path, below ? "*" : "");
	autofree char *bare = xstrndup(path, strcspn(path, "?"));
	autoclear(strv) methods = { 0 };

	strv_split(&methods, source->methods, " ");
	return (strv_has(&methods, "git") ? download_sources_is_git_fetch(method, path)
					  : strv_has(&methods, method)) &&
	       fnmatch(pattern, bare, FNM_PATHNAME | (below ? FNM_LEADING_DIR : 0)) == 0;
}

bool download_sources_permit(const char *method, const struct url *url)
{
	if (!url->tls || url->host.port != 443)
		return false;
	array_each(source, sources, ARRAY_LEN(sources))
		if (str_eq(url->host.name, source->host) && fits(source, method, url->path))
			return true;
	return false;
}
