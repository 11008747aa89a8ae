/* Host names and the patterns that allow them. Pure: no DNS, no I/O. */
#pragma once

#include "lib/base/error.h"
#include "lib/base/strv.h"

#define HOST_MAX 253

/* A name in lower case with no final dot, or an address in its one usual form (IPv6: no "[]"). */
struct host {
	char name[HOST_MAX + 1];
	uint16_t port;
};

/*
 * Read the @len untrusted bytes "NAME[:PORT]". Refuses control bytes, "user@", numeric forms
 * other than four plain decimals, and port 0.
 */
MUST_CHECK int host_parse(struct host *host, const char *text, size_t len, uint16_t default_port,
			  struct error *err);

/* "name:port", or "name" alone when the port is @default_port. The caller frees it. */
char *host_format(const struct host *host, uint16_t default_port);

bool host_eq(const struct host *a, const struct host *b);

/* Whether the name is "localhost" or a loopback address. */
bool host_is_loopback(const struct host *host);

/* The one spelling, with its port, of "HOST[:PORT]" or "*.SUFFIX[:PORT]"; NULL if it is neither. */
char *host_pattern(const char *text, struct error *err);

/* Whether one of @patterns, from host_pattern(), covers @host. "*.a.b" does not cover "a.b". */
bool host_listed(const struct strv *patterns, const struct host *host);
