#include "lib/base/secret.h"

#include "lib/base/mem.h"
#include "lib/base/str.h"

bool secret_is_name(const char *name)
{
	static const char *const patterns[] = {
		"*token*",	"*secret*", "*password*",  "*passwd*",	      "*passphrase*",
		"*credential*", "*apikey*", "*_key",	   "*_key_*",	      "*-key",
		"*_auth",	"*_auth_*", "*authident*", "*authorization*", "*_pass",
		"*_pat",	"*_otp",    "*_dsn",	   "*cookie*",	      "*webhook*",
		NULL,
	};
	autofree char *lower = str_lower(xstrdup(name));

	return str_matches(lower, patterns);
}

/* A "?" or "#" does not end the search: people leave them unescaped in passwords. */
const char *secret_find_login(const char *text, size_t *len)
{
	for (const char *start = text; (start = strstr(start, "://"));) {
		start += strlen("://");

		const char *end = memrchr(start, '@', strcspn(start, "/ \n"));

		if (end && str_after(start, "git") != end) {
			*len = (size_t)(end - start);
			return start;
		}
	}
	return NULL;
}

bool secret_has_login(const char *text)
{
	size_t len;

	return secret_find_login(text, &len) != NULL;
}

const char *secret_skip_login(const char *address)
{
	return str_after(strrchr(address, '@'), "@") ?: address;
}
