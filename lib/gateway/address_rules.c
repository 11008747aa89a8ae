#include "lib/gateway/address_rules.h"

#include <arpa/inet.h>

#include "lib/base/mem.h"
#include "lib/base/str.h"

#define MAPPED_BITS 96

static const struct address_range {
	const char *range;
	enum reach reach;
} blocks[] = {
	/* The first that fits stands. */
	{ "0.0.0.0/8", REACH_ANY },
	{ "127.0.0.0/8", REACH_ANY },
	{ "169.254.0.0/16", REACH_ANY },
	{ "224.0.0.0/3", REACH_ANY },
	{ "::/96", REACH_ANY },
	{ "fe80::/10", REACH_ANY },
	{ "ff00::/8", REACH_ANY },
	/* Instance metadata that is not link-local: Alibaba, Azure, Oracle, AWS, Google. */
	{ "100.100.100.200/32", REACH_ANY },
	{ "168.63.129.16/32", REACH_ANY },
	{ "192.0.0.192/32", REACH_ANY },
	{ "fd00:ec2::/32", REACH_ANY },
	{ "fd20:ce::254/128", REACH_ANY },

	{ "10.0.0.0/8", REACH_PRIVATE },
	{ "100.64.0.0/10", REACH_PRIVATE },
	{ "172.16.0.0/12", REACH_PRIVATE },
	{ "192.168.0.0/16", REACH_PRIVATE },
	{ "198.18.0.0/15", REACH_PRIVATE },
	{ "fc00::/7", REACH_PRIVATE },
	{ "fec0::/10", REACH_PRIVATE },
};

/* IPv4 is held in its mapped form, so that one comparison serves both families. */
static struct in6_addr map(const void *four_bytes)
{
	struct in6_addr address = { .s6_addr = { [10] = 0xff, [11] = 0xff } };

	memcpy(address.s6_addr + 12, four_bytes, 4);
	return address;
}

static bool parse(const char *text, struct in6_addr *address)
{
	struct in_addr short_one;

	if (inet_pton(AF_INET, text, &short_one) != 1)
		return inet_pton(AF_INET6, text, address) == 1;
	*address = map(&short_one);
	return true;
}

static bool within(const struct in6_addr *address, const char *range)
{
	autofree char *first = xstrndup(range, strcspn(range, "/"));
	const char *length = str_after(range + strlen(first), "/");
	unsigned skipped = strchr(first, ':') ? 0 : MAPPED_BITS;
	uint64_t bits = 128 - skipped;
	struct in6_addr base;

	if (!parse(first, &base) || (length && !str_to_uint(length, bits, &bits)))
		return false;
	for (unsigned i = 0; i < skipped + bits; i++)
		if ((address->s6_addr[i / 8] ^ base.s6_addr[i / 8]) & (0x80 >> i % 8))
			return false;
	return true;
}

static enum reach reach_of(struct in6_addr address)
{
	if (within(&address, "64:ff9b::/96")) /* NAT64 */
		address = map(address.s6_addr + 12);
	array_each(block, blocks, ARRAY_LEN(blocks))
		if (within(&address, block->range))
			return block->reach;
	return REACH_PUBLIC;
}

enum reach address_reach(const struct sockaddr *address)
{
	const void *either = address;

	if (address->sa_family == AF_INET)
		return reach_of(map(&((const struct sockaddr_in *)either)->sin_addr));
	if (address->sa_family == AF_INET6)
		return reach_of(((const struct sockaddr_in6 *)either)->sin6_addr);
	return REACH_ANY;
}

enum reach address_host_reach(const struct host *host)
{
	struct in6_addr address;

	if (parse(host->name, &address))
		return reach_of(address);
	return host_is_loopback(host) ? REACH_ANY : REACH_PUBLIC;
}

static bool covers(const char *entry, const struct host *host)
{
	const char *suffix = entry + strspn(entry, "*.");
	struct in6_addr address;
	bool numeric = parse(host->name, &address);
	struct host named;

	if (str_eq(entry, "*") || (numeric && within(&address, entry)))
		return true;
	if (host_parse(&named, suffix, strlen(suffix), host->port, NULL) < 0 ||
	    named.port != host->port)
		return false;
	autofree char *dotted = xasprintf(".%s", named.name);

	return str_eq(host->name, named.name) || (!numeric && str_ends(host->name, dotted));
}

bool address_skips_proxy(const char *no_proxy, const struct host *host)
{
	autoclear(strv) entries = { 0 };

	strv_split(&entries, no_proxy, ", \t\n");
	strv_each(entry, &entries)
		if (covers(entry, host))
			return true;
	return false;
}
