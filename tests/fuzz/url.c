/* The input as a host, a pattern, a URL, JSON and text: what is accepted reads back the same. */
#include "lib/base/url.h"

#include <assert.h>

#include "lib/base/json.h"
#include "lib/base/mem.h"
#include "lib/base/str.h"
#include "lib/base/text.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void try_host(const char *text, size_t size)
{
	struct host host, again;

	if (host_parse(&host, text, size, 443, NULL) < 0)
		return;
	autofree char *spelled = host_format(&host, 0);
	autoclear(strv) patterns = { 0 };

	assert(host_parse(&again, spelled, strlen(spelled), 1, NULL) == 0 &&
	       host_eq(&host, &again));
	strv_take(&patterns, host_pattern(spelled, NULL));
	assert(host_listed(&patterns, &host));
}

static void try_url(const char *text)
{
	autofree char *whole = xasprintf("https://%s", text);
	autoclear(url) url = { 0 };
	autoclear(url) again = { 0 };

	free(url_decode(text));
	if (url_parse(&url, whole, NULL) < 0 || strlen(whole) == URL_MAX)
		return;
	autofree char *spelled = url_format(&url);

	assert(url_parse(&again, spelled, NULL) == 0 && !again.userinfo);
	assert(host_eq(&url.host, &again.host) && str_eq(url.path, again.path));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	autofree char *text = xstrndup((const char *)data, size);
	autofree char *escaped = text_escape(text);
	autoclear(buf) saved = { 0 };

	cJSON_Delete(json_parse((const char *)data, size, NULL));
	try_host((const char *)data, size);
	try_url(text);
	free(host_pattern(text, NULL));
	for (const char *at = escaped; *at; at += text_printable(at))
		assert(text_printable(at));
	buf_add(&saved, data, size);
	assert(!text_normalize(&saved) || strlen(buf_str(&saved)) == saved.len);
	return 0;
}
