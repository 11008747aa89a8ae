/* As much of DNS as answering one question with one address takes. Pure. */
#pragma once

#include <netinet/in.h>

#include "lib/base/buf.h"
#include "lib/base/host.h"

#define DNS_PACKET_MAX 512

enum dns_status { DNS_FOUND = 0, DNS_FAILED = 2, DNS_NO_SUCH_NAME = 3 };

struct dns_question {
	struct host host; /* With port 443. Its name is empty when it is no host's. */
	bool wants_ipv4;
	unsigned char start[DNS_PACKET_MAX]; /* The header and the question, as they came. */
	size_t len;
};

/* False for a packet that is not one question. */
bool dns_parse(struct dns_question *question, const unsigned char *packet, size_t len);

/* Append the answer to @packet. @address may be NULL. */
void dns_answer(const struct dns_question *question, enum dns_status status,
		const struct in_addr *address, struct buf *packet);
