#include "shims/config/network.h"

#include "lib/base/dirs.h"
#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/secret.h"
#include "lib/base/str.h"
#include "lib/base/text.h"
#include "lib/ecosystems/ecosystem.h"
#include "lib/gateway_api/ca_bundle.h"
#include "shims/config/sanitize.h"
#include "shims/config/trust_request.h"
#include "shims/config/value.h"

static void choose(char **choice, const char *value)
{
	if (!*choice && value && *value)
		*choice = xstrdup(value);
}

static void add_no_proxy(struct gateway_spec *gateway, const char *hosts)
{
	autofree char *old = take_ptr(&gateway->no_proxy);

	gateway->no_proxy = xasprintf("%s%s%s", old ?: "", old ? "," : "", hosts);
}

static void resolve_proxy(struct config_reader *reading, const struct config_finding *finding,
			  const char *value)
{
	const struct config_origin *origin = finding->origin;
	struct gateway_spec *gateway = reading->gateway;
	autoclear(strv) names = { 0 };

	value_variables(finding->value, origin->source->format, &names);

	autofree char *list = strv_join(&names, " and $");

	if (!claim(reading, origin, "%s %s%s%s",
		   finding->role == CONFIG_NO_PROXY ? "use no proxy for" : "use the proxy",
		   secret_skip_login(finding->value), names.len ? " with your $" : "", list) ||
	    (reading->own && !reading_is_own(reading, origin->config)))
		return;
	if (finding->role == CONFIG_NO_PROXY)
		add_no_proxy(gateway, value);
	else
		choose(finding->role == CONFIG_HTTPS_PROXY ? &gateway->https_proxy
							   : &gateway->http_proxy,
		       value);
}

/* Contained code can write a project's CA file, so what is approved is the certificates. */
static void resolve_ca(struct config_reader *reading, const struct config_finding *finding,
		       const char *value)
{
	const struct config_origin *origin = finding->origin;
	bool is_file = finding->role == CONFIG_CA_FILE;
	autofree char *path = path_expand(dirs_home(), origin->dir, is_file ? value : ".");
	autoclear(buf) text = { 0 };
	autoclear(buf) certificates = { 0 };

	if (is_file && origin->author == AUTHOR_USER) {
		strv_add_new(&reading->gateway->ca_files, path);
		return;
	}
	/* npm takes a certificate on one line, with "\n" for each line break. */
	for (const char *at = value; !is_file && *at; at++)
		buf_add_char(&text, (char)(str_starts(at, "\\n") ? (at++, '\n') : *at));
	if (is_file && (ca_bundle_is_system(path) ||
			file_read(AT_FDCWD, path, CONFIG_FILE_MAX, &text, NULL) < 0))
		return;
	if (text_normalize(&text))
		ca_bundle_add(&certificates, buf_str(&text));
	if (certificates.len && claim(reading, origin, "trust the certificates in %s\n%s",
				      is_file ? finding->value : "it", certificates.data))
		strv_add(&reading->gateway->ca_texts, certificates.data);
}

static const char *first_set(const char *const *names)
{
	for (; *names; names++) {
		const char *value = getenv(*names);

		if (value && *value)
			return value;
	}
	return NULL;
}

static void resolve_variables(struct config_reader *reading)
{
	struct gateway_spec *gateway = reading->gateway;
	const char *no_proxy = first_set(WORDS("no_proxy", "NO_PROXY"));

	choose(&gateway->https_proxy,
	       first_set(WORDS("https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY")));
	choose(&gateway->http_proxy,
	       first_set(WORDS("http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY")));
	if (ecosystem_row(gateway->ecosystem)->one_proxy)
		choose(&gateway->https_proxy, gateway->http_proxy);
	if (no_proxy)
		add_no_proxy(gateway, no_proxy);
	for (const char *const *name = WORDS("NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE"); *name;
	     name++) {
		const char *file = first_set(WORDS(*name));
		autofree char *path = file ? path_absolute(reading->job->cwd, file) : NULL;

		if (path)
			strv_add_new(&gateway->ca_files, path);
	}
}

void network_resolve(struct config_reader *reading)
{
	autofree char *general = NULL;

	array_each(finding, reading->findings, reading->finding_count) {
		const struct config_origin *origin = finding->origin;

		if (!role_is_way_out(finding->role))
			continue;
		autofree char *value = value_expand(finding->value, origin->source->format, NULL);
		bool had_proxy = reading->gateway->http_proxy;

		if (str_in(finding->value, WORDS("", "false", "null")) || !*value)
			continue;
		if (finding->role == CONFIG_CA_FILE || finding->role == CONFIG_CA_TEXT)
			resolve_ca(reading, finding, value);
		else
			resolve_proxy(reading, finding, value);
		if (finding->role == CONFIG_PROXY && !had_proxy)
			choose(&general, reading->gateway->http_proxy);
	}
	choose(&reading->gateway->https_proxy, general);

	/* npm's https-proxy is also for a registry that speaks plain HTTP. */
	autofree char *configured = xstrdup(reading->gateway->https_proxy);

	resolve_variables(reading);
	if (ecosystem_row(reading->gateway->ecosystem)->one_proxy)
		choose(&reading->gateway->http_proxy, configured);
}
