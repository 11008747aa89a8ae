/* What comes from inside a sandbox: an HTTP request, a TLS hello, a DNS question. */
#include <assert.h>
#include <event2/buffer.h>

#include "lib/base/str.h"
#include "lib/gateway/dns.h"
#include "lib/gateway/http.h"
#include "lib/gateway/reads.h"
#include "lib/gateway/sni.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Returns how the first request ends when it comes @step bytes at a time. */
static int read_request(const uint8_t *data, size_t size, size_t step)
{
	struct evbuffer *input = evbuffer_new();
	autoclear(http_request) request = { 0 };
	struct error err;
	int result = 0;

	for (size_t at = 0; at < size && !result; at += step) {
		evbuffer_add(input, data + at, size - at < step ? size - at : step);
		result = http_request_read(&request, input, &err);
	}
	strv_each(field, &request.fields)
		assert(!strpbrk(field, "\r\n"));
	if (result > 0 && http_path_is_plain(request.target) &&
	    reads_judge(ECOSYSTEM_NPM, request.method, request.target, request.target + 1))
		assert(str_in(request.method, WORDS("GET", "HEAD", "POST")));
	evbuffer_free(input);
	return result;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct host host = { "a.test", 443 };
	struct dns_question question;
	autoclear(buf) answer = { 0 };

	assert(read_request(data, size, size) == read_request(data, size, 3));
	sni_judge(data, size, &host);
	if (dns_parse(&question, data, size))
		dns_answer(&question, DNS_FOUND, &(struct in_addr){ 1 }, &answer);
	return 0;
}
