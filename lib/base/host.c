#include "lib/base/host.h"

#include <arpa/inet.h>

#include "lib/base/mem.h"
#include "lib/base/str.h"

#define LABEL_MAX 63

/* Resolvers read "0x7f.1" and "2130706433" as addresses, so a numeric last label must be one. */
static bool ends_in_number(const char *name)
{
	const char *dot = strrchr(name, '.'), *label = dot ? dot + 1 : name;
	const char *hex = str_after(label, "0x");

	return hex ? !hex[strspn(hex, "0123456789abcdef")] : !label[strspn(label, "0123456789")];
}

static bool is_name(const char *name)
{
	struct in_addr address;

	for (const char *label = name;; label++) {
		size_t len = strspn(label, "abcdefghijklmnopqrstuvwxyz0123456789-_");

		label += len;
		if (len == 0 || len > LABEL_MAX || (*label && *label != '.'))
			return false;
		if (!*label)
			return !ends_in_number(name) || inet_pton(AF_INET, name, &address) == 1;
	}
}

/* Fill in the name from @text, which is changed, and return what follows it; NULL if it is bad. */
static const char *parse_name(struct host *host, char *text)
{
	struct in6_addr address;

	if (*text == '[') {
		char *end = strchr(text, ']');

		if (!end)
			return NULL;
		*end = '\0';
		if (inet_pton(AF_INET6, text + 1, &address) != 1)
			return NULL;
		inet_ntop(AF_INET6, &address, host->name, sizeof(host->name));
		return end + 1;
	}
	size_t end = strcspn(text, ":"), len = end - (end && text[end - 1] == '.');

	if (len > HOST_MAX)
		return NULL;
	memcpy(host->name, text, len);
	return is_name(str_lower(host->name)) ? text + end : NULL;
}

int host_parse(struct host *host, const char *text, size_t len, uint16_t default_port,
	       struct error *err)
{
	uint64_t port = default_port;

	*host = (struct host){ 0 };
	if (len > HOST_MAX + sizeof(".:65535"))
		return error_set(err, "a host name is at most %d characters long", HOST_MAX);
	if (memchr(text, '@', len))
		return error_set(err, "a host cannot have a user name or \"@\" in it");

	autofree char *copy = xstrndup(text, len);
	struct host parsed = { 0 };
	const char *rest = strlen(copy) == len ? parse_name(&parsed, copy) : NULL;

	if (!rest || (*rest && *rest != ':'))
		return error_set(err, "\"%.*s\" is not a host name or address", (int)len, text);
	if ((*rest && !str_to_uint(rest + 1, UINT16_MAX, &port)) || !port)
		return error_set(err, "\"%.*s\" needs a port from 1 to 65535", (int)len, text);
	parsed.port = (uint16_t)port;
	*host = parsed;
	return 0;
}

char *host_format(const struct host *host, uint16_t default_port)
{
	char *name = strchr(host->name, ':') ? xasprintf("[%s]", host->name) : xstrdup(host->name);

	if (host->port == default_port)
		return name;
	char *text = xasprintf("%s:%u", name, host->port);

	free(name);
	return text;
}

bool host_eq(const struct host *a, const struct host *b)
{
	return a->port == b->port && str_eq(a->name, b->name);
}

static bool is_address(const struct host *host)
{
	return strchr(host->name, ':') || ends_in_number(host->name);
}

bool host_is_loopback(const struct host *host)
{
	return str_eq(host->name, "localhost") || str_eq(host->name, "::1") ||
	       (is_address(host) && str_starts(host->name, "127."));
}

char *host_pattern(const char *text, struct error *err)
{
	const char *suffix = str_after(text, "*."), *name = suffix ? suffix : text;
	struct host host;

	if (strstr(text, "://") || strchr(text, '/')) {
		error_set(err, "give a host as NAME or NAME:PORT, without a scheme or path");
		return NULL;
	}
	if (host_parse(&host, name, strlen(name), 443, err) < 0)
		return NULL;
	if (suffix && is_address(&host)) {
		error_set(err, "\"%s\": \"*.\" goes before a name, not an address", text);
		return NULL;
	}
	autofree char *spelled = host_format(&host, 0);

	return xasprintf("%s%s", suffix ? "*." : "", spelled);
}

bool host_listed(const struct strv *patterns, const struct host *host)
{
	autofree char *spelled = host_format(host, 0);

	strv_each(pattern, patterns)
		if (str_starts(pattern, "*.") ? !is_address(host) && str_ends(spelled, pattern + 1)
					      : str_eq(spelled, pattern))
			return true;
	return false;
}
