#include "lib/gateway/dns.h"

#include <string.h>

#define HEADER 12
#define LABEL_MAX 63

bool dns_parse(struct dns_question *question, const unsigned char *packet, size_t len)
{
	autoclear(buf) name = { 0 };
	bool plain = true;
	size_t at = HEADER;

	*question = (struct dns_question){ 0 };
	/* Not an answer, the standard opcode, and one question. */
	if (len < HEADER || len > DNS_PACKET_MAX || packet[2] & 0xf8 || packet[4] || packet[5] != 1)
		return false;
	for (; at < len && packet[at]; at += 1 + packet[at]) {
		const unsigned char *label = packet + at + 1;

		if (packet[at] > LABEL_MAX || packet[at] >= len - at)
			return false;
		plain = plain && !memchr(label, '.', packet[at]) && !memchr(label, ':', packet[at]);
		buf_add(&name, label, packet[at]);
		buf_add_char(&name, '.');
	}
	question->len = at + 5;
	if (question->len > len)
		return false;
	memcpy(question->start, packet, question->len);
	question->wants_ipv4 = memcmp(packet + at + 1, "\0\1\0\1", 4) == 0;
	if (!plain || host_parse(&question->host, buf_str(&name), name.len, 443, NULL) < 0)
		question->host = (struct host){ 0 };
	return true;
}

void dns_answer(const struct dns_question *question, enum dns_status status,
		const struct in_addr *address, struct buf *packet)
{
	/* The question's name, type A, class IN, good for no time at all, and four bytes. */
	static const unsigned char record[] = { 0xc0, HEADER, 0, 1, 0, 1, 0, 0, 0, 0, 0, 4 };
	bool found = address && question->wants_ipv4;
	const unsigned char header[HEADER] = {
		question->start[0],
		question->start[1],
		0x84 | (question->start[2] & 1),
		0x80 | status,
		[5] = 1,
		[7] = found,
	};

	buf_add(packet, header, HEADER);
	buf_add(packet, question->start + HEADER, question->len - HEADER);
	if (found) {
		buf_add(packet, record, sizeof(record));
		buf_add(packet, address, sizeof(*address));
	}
}
