#include "lib/base/url.h"

#include <ctype.h>
#include <strings.h>

#include "lib/base/buf.h"
#include "lib/base/mem.h"
#include "lib/base/str.h"

static uint16_t default_port(const struct url *url)
{
	return url->tls ? 443 : 80;
}

int url_parse(struct url *url, const char *text, struct error *err)
{
	*url = (struct url){ .tls = strncasecmp(text, "https://", 8) == 0 };
	if (!url->tls && strncasecmp(text, "http://", 7) != 0)
		return error_set(err, "a URL must start with http:// or https://");
	if (strlen(text) > URL_MAX)
		return error_set(err, "a URL is at most %d bytes long", URL_MAX);
	for (const unsigned char *at = (const unsigned char *)text; *at; at++)
		if (*at <= ' ' || *at == 0x7f || *at == '\\')
			return error_set(err, "a URL cannot hold a space, control or backslash");

	const char *authority = strchr(text, '/') + 2;
	const char *path = authority + strcspn(authority, "/?#");
	const char *at = memrchr(authority, '@', (size_t)(path - authority));
	const char *name = at ? at + 1 : authority;

	if (host_parse(&url->host, name, (size_t)(path - name), default_port(url), err) < 0)
		/* With a "/" in a password, the password is what stands where the host should. */
		return strchr(path, '@') ? error_set(err, "the URL has no valid host") : -1;
	if (at)
		url->userinfo = xstrndup(authority, (size_t)(at - authority));
	url->path = xasprintf("%s%.*s", *path == '/' ? "" : "/", (int)strcspn(path, "#"), path);
	return 0;
}

char *url_format(const struct url *url)
{
	autofree char *host = host_format(&url->host, default_port(url));

	return xasprintf("%s://%s%s", url->tls ? "https" : "http", host, url->path);
}

const char *url_below(const struct url *url, const struct url *base)
{
	size_t len = strcspn(base->path, "?");

	while (len && base->path[len - 1] == '/')
		len--;
	if (url->tls != base->tls || !host_eq(&url->host, &base->host) ||
	    strncmp(url->path, base->path, len) != 0)
		return NULL;
	const char *rest = url->path + len, *folder = memrchr(base->path, '/', len);

	/* npm's "@scope%2fname" is in the folder "@scope". */
	if (folder && folder[1] == '@' && strncasecmp(rest, "%2f", strlen("%2f")) == 0)
		return rest + strlen("%2f");
	return *rest && *rest != '/' && *rest != '?' ? NULL : rest + strspn(rest, "/");
}

char *url_decode(const char *text)
{
	autoclear(buf) out = { 0 };

	for (; *text; text++) {
		char c = *text;

		if (c == '%') {
			if (!isxdigit((unsigned char)text[1]) || !isxdigit((unsigned char)text[2]))
				return NULL;
			c = (char)strtol((char[]){ text[1], text[2], '\0' }, NULL, 16);
			text += 2;
		}
		if (!c)
			return NULL;
		buf_add_char(&out, c);
	}
	return buf_take(&out);
}

struct url url_copy(const struct url *url)
{
	return (struct url){ .tls = url->tls, .host = url->host, .path = xstrdup(url->path) };
}

void url_clear(struct url *url)
{
	free(url->userinfo);
	free(url->path);
	*url = (struct url){ 0 };
}
