/* The gateway's pure rules. No address here is ever dialled. */
#include <arpa/inet.h>
#include <event2/buffer.h>

#include "lib/base/mem.h"
#include "lib/base/str.h"
#include "lib/gateway/address_rules.h"
#include "lib/gateway/http.h"
#include "lib/gateway/reads.h"
#include "lib/gateway_api/download_sources.h"
#include "tests/unit/unit.h"

static struct host host_of(const char *text)
{
	struct host host;

	assert_int_equal(host_parse(&host, text, strlen(text), 443, NULL), 0);
	return host;
}

static void local_and_metadata_addresses_are_told_from_private_and_public(void **state)
{
	static const struct {
		const char *address;
		enum reach reach;
	} cases[] = {
		{ "::ffff:127.0.0.2", REACH_ANY },	{ "::1", REACH_ANY },
		{ "::ffff:0.0.0.0", REACH_ANY },	{ "::ffff:169.254.169.254", REACH_ANY },
		{ "64:ff9b::a9fe:a9fe", REACH_ANY },	{ "fe80::1", REACH_ANY },
		{ "fd00:ec2::254", REACH_ANY },		{ "::ffff:100.100.100.200", REACH_ANY },
		{ "::ffff:10.1.2.3", REACH_PRIVATE },	{ "::ffff:172.31.0.1", REACH_PRIVATE },
		{ "fd12::1", REACH_PRIVATE },		{ "::ffff:172.32.0.1", REACH_PUBLIC },
		{ "::ffff:203.0.113.7", REACH_PUBLIC }, { "2001:db8::1", REACH_PUBLIC },
	};

	(void)state;
	array_each(each, cases, ARRAY_LEN(cases)) {
		struct sockaddr_in6 address = { .sin6_family = AF_INET6 };

		assert_int_equal(inet_pton(AF_INET6, each->address, &address.sin6_addr), 1);
		assert_int_equal(address_reach((struct sockaddr *)&address), each->reach);
	}
}

static void no_proxy_covers_suffixes_ports_and_blocks(void **state)
{
	const char *list = ".corp.test, one.test:8443,203.0.113.0/24";

	(void)state;
	for (const char *const *text =
		     WORDS("corp.test", "a.corp.test", "one.test:8443", "203.0.113.9");
	     *text; text++) {
		struct host host = host_of(*text);

		assert_true(address_skips_proxy(list, &host));
	}
	for (const char *const *text = WORDS("xcorp.test", "one.test", "198.51.100.1"); *text;
	     text++) {
		struct host host = host_of(*text);

		assert_false(address_skips_proxy(list, &host));
	}
}

static void a_path_that_could_climb_is_not_plain(void **state)
{
	(void)state;
	for (const char *const *path = WORDS("/a/../b", "/a/%2e%2E/b", "/a/%252e%252e/b",
					     "/a/..;x/b", "/a%5cb", "/a/..", "/%00", "/%zz");
	     *path; path++)
		assert_false(http_path_is_plain(*path));
	assert_true(http_path_is_plain("/@a%2fb/-/b-1.0.0..tgz?x=/../"));
}

static int status_of(const char *text)
{
	struct evbuffer *input = evbuffer_new();
	struct http_request request = { 0 };
	struct error err;

	evbuffer_add(input, text, strlen(text));

	int result = http_request_read(&request, input, &err);

	http_request_clear(&request);
	evbuffer_free(input);
	return result < 0 ? err.code : result;
}

static void a_request_that_reads_two_ways_is_refused(void **state)
{
	(void)state;
	assert_int_equal(status_of("POST / HTTP/1.1\r\ntransfer-encoding: chunked\r\n\r\n"
				   "1\r\nx\r\n0\r\n\r\n"),
			 1);
	assert_int_equal(status_of("POST / HTTP/1.1\r\ncontent-length: 1\r\n"
				   "transfer-encoding: chunked\r\n\r\n"),
			 400);
	assert_int_equal(status_of("GET / HTTP/1.1\r\nx : y\r\n\r\n"), 400);
	assert_int_equal(status_of("GET / HTTP/1.1\r\nx: y\rz\r\n\r\n"), 400);
	assert_int_equal(status_of("POST / HTTP/1.1\r\ncontent-length: 99999999\r\n\r\n"), 413);
}

static bool permits(const char *method, const char *text)
{
	autoclear(url) url = { 0 };

	assert_int_equal(url_parse(&url, text, NULL), 0);
	return download_sources_permit(method, &url);
}

static void each_download_source_is_limited_to_reading_its_paths(void **state)
{
	(void)state;
	for (const char *const *url = WORDS(
		     "https://nodejs.org/download/release/v24.0.0/node-v24.0.0-headers.tar.gz",
		     "https://github.com/electron/electron/releases/download/v30.0.0/electron.zip",
		     "https://codeload.github.com/a/b/tar.gz/0123abc",
		     "https://repo.yarnpkg.com/4.0.0/packages/yarnpkg-cli/bin/yarn.js",
		     "https://raw.githubusercontent.com/a/b/0123abc/package.json",
		     "https://releases.astral.sh/github/ruff/releases/download/0.15.0/ruff.tar.gz",
		     "https://releases.astral.sh/github/versions/main/v1/ruff.ndjson",
		     "https://api.nuget.org/v3/index.json",
		     "https://api.nuget.org/v3-flatcontainer/microsoft.ml.onnxruntime.gpu.linux/index.json",
		     "https://cdn.playwright.dev/builds/chromium/1200/chromium-linux.zip",
		     "https://storage.googleapis.com/chrome-for-testing-public/1/linux64/chrome.zip",
		     "https://download.cypress.io/desktop/13.0.0?platform=linux&arch=x64",
		     "https://binaries.prisma.sh/all_commits/0123/debian/schema-engine.gz");
	     *url; url++) {
		assert_true(permits("GET", *url));
		assert_false(permits("PUT", *url));
		assert_false(permits("POST", *url));
	}
	assert_false(permits("GET", "https://storage.googleapis.com/someones-bucket/x"));
	assert_false(permits("GET", "https://api.nuget.org/v3-flatcontainer/other/index.json"));
	assert_false(permits("GET", "http://nodejs.org/dist/index.json"));
	assert_false(permits("GET", "https://nodejs.org:8443/dist/index.json"));
}

static bool takes(enum body_kind kind, const char *text)
{
	autoclear(buf) body = { 0 };

	buf_add_str(&body, text);
	return !bodies_check(kind, &body, NULL);
}

static void a_body_must_be_what_its_service_takes(void **state)
{
	autofree char *wordy = xasprintf("{\"dependencies\":{\"a\":\"%01025d\"}}", 0);
	autoclear(buf) options = { 0 };

	(void)state;
	assert_true(takes(BODY_GIT_FETCH, "0014command=ls-refs\n00010009peel\n0000"));
	assert_false(takes(BODY_GIT_FETCH, "000bsecret\n0000"));
	assert_false(takes(BODY_GIT_FETCH, "0010have secret\n0000"));
	assert_false(takes(BODY_GIT_FETCH, "00ffpeel\n"));
	for (int i = 0; i < 1000; i++)
		buf_add_str(&options, "0016ref-prefix secret\n");
	assert_false(takes(BODY_GIT_FETCH, options.data));

	assert_true(takes(BODY_VERSIONS, "{\"a\":[\"1.0.0\"]}"));
	assert_false(takes(BODY_VERSIONS, "{\"a\":\"secret\"}"));
	assert_true(takes(BODY_TREE, "{\"dependencies\":{\"a\":{\"version\":\"1.0.0\"}}}"));
	assert_false(takes(BODY_TREE, wordy));
	assert_true(takes(BODY_OSV_BATCH, "{\"queries\":[]}"));
	assert_false(takes(BODY_OSV_BATCH, "{\"queries\":[],\"secret\":1}"));
}

static void a_request_has_at_most_200_headers(void **state)
{
	autoclear(buf) head = { 0 };

	(void)state;
	buf_add_str(&head, "GET / HTTP/1.1\r\n");
	for (int i = 0; i < 200; i++)
		buf_add_str(&head, "a: b\r\n");
	assert_int_equal(status_of(head.data), 0);
	buf_add_str(&head, "a: b\r\n");
	assert_int_equal(status_of(head.data), 431);
}

static void a_python_index_takes_no_upload(void **state)
{
	(void)state;
	assert_int_equal(reads_judge(ECOSYSTEM_PYPI, "GET", "/simple/a/", "a/"), READ_PACKAGES);
	assert_int_equal(reads_judge(ECOSYSTEM_PYPI, "POST", "/legacy/", NULL), READ_REFUSED);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(local_and_metadata_addresses_are_told_from_private_and_public),
		cmocka_unit_test(no_proxy_covers_suffixes_ports_and_blocks),
		cmocka_unit_test(a_path_that_could_climb_is_not_plain),
		cmocka_unit_test(a_request_that_reads_two_ways_is_refused),
		cmocka_unit_test(each_download_source_is_limited_to_reading_its_paths),
		cmocka_unit_test(a_body_must_be_what_its_service_takes),
		cmocka_unit_test(a_request_has_at_most_200_headers),
		cmocka_unit_test(a_python_index_takes_no_upload),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
