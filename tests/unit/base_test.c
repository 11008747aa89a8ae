/* Paths, hosts, URLs, text, JSON, variables and times, as pure functions. */
#include "lib/base/clock.h"
#include "lib/base/env.h"
#include "lib/base/json.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/secret.h"
#include "lib/base/str.h"
#include "lib/base/text.h"
#include "lib/base/url.h"
#include "tests/unit/unit.h"

static void a_path_is_within_a_folder_only_at_a_slash(void **state)
{
	(void)state;
	assert_made(path_absolute("/a/b", "../c//./d/"), "/a/c/d");
	assert_made(path_absolute("/a", "../../.."), "/");
	assert_made(path_expand("/h", "/a", "~/x"), "/h/x");
	assert_made(path_expand("/h", "/a", "~x"), "/a/~x");
	assert_made(path_abbreviate("/h", "/h/x"), "~/x");
	assert_made(path_abbreviate("/h", "/home"), "/home");
	assert_true(path_within("/a/b", "/a") && path_within("/a", "/a") && path_within("/a", "/"));
	assert_false(path_within("/ab", "/a") || path_within("/a", NULL) || path_within("/a", ""));
}

static char *spell(const char *text, size_t len)
{
	struct host host;

	return host_parse(&host, text, len, 443, NULL) < 0 ? NULL : host_format(&host, 0);
}

static void odd_spellings_of_a_host_are_refused(void **state)
{
	static const char *const refused[] = {
		"",	      ".",	   "a..b",
		"a b",	      "a\tb",	   "a\x1b.b",
		"u@a.test",   "a.test:0",  "a.test:65536",
		"a.test:",    "a.test:+1", "a.test/x",
		"2130706433", "0x7f.1",	   "127.1",
		"0177.0.0.1", "1.2.3.4.5", "[::1",
		"[::1%lo]",   "::1",	   "caf\xc3\xa9.test",
		"a%2eb",
	};
	char name[300];

	(void)state;
	array_each(text, refused, ARRAY_LEN(refused))
		assert_made(spell(*text, strlen(*text)), NULL);
	assert_made(spell("a.test\0.b", 9), NULL);
	for (size_t i = 0; i < sizeof(name); i++)
		name[i] = i % 2 ? '.' : 'a';
	assert_made(spell(name, 255), NULL);
	assert_int_equal(host_parse(&(struct host){ 0 }, name, 253, 443, NULL), 0);
	assert_made(spell("A.Test.", 7), "a.test:443");
	assert_made(spell("[0:0::1]:80", 11), "[::1]:80");
	assert_made(spell("192.0.2.1:8", 11), "192.0.2.1:8");
}

static bool listed(const struct strv *patterns, const char *text)
{
	struct host host;

	assert_int_equal(host_parse(&host, text, strlen(text), 443, NULL), 0);
	return host_listed(patterns, &host);
}

static void a_pattern_covers_no_look_alike_and_no_other_port(void **state)
{
	static const char *const others[] = { "a.test:80",   "xa.test",	     "a.test.x", "x.a.test",
					      "b.test:8443", "xb.test:8443", "x.b.test" };
	autoclear(strv) patterns = { 0 };

	(void)state;
	assert_false(listed(&patterns, "a.test"));
	strv_take(&patterns, host_pattern("A.test", NULL));
	strv_take(&patterns, host_pattern("*.b.test:8443", NULL));
	assert_true(listed(&patterns, "a.test.") && listed(&patterns, "x.y.b.test:8443"));
	array_each(other, others, ARRAY_LEN(others))
		assert_false(listed(&patterns, *other));
	assert_made(host_pattern("*", NULL), NULL);
	assert_made(host_pattern("*.0.2.1", NULL), NULL);
	assert_made(host_pattern("https://a.test", NULL), NULL);
}

static char *below(const char *text, const char *base_text)
{
	autoclear(url) url = { 0 };
	autoclear(url) base = { 0 };

	assert_int_equal(url_parse(&url, text, NULL) | url_parse(&base, base_text, NULL), 0);
	return xstrdup(url_below(&url, &base));
}

static void a_url_is_below_only_its_own_origin_and_path(void **state)
{
	(void)state;
	assert_made(below("https://A.test:443/npm/x?y#z", "https://a.test/npm/"), "x?y");
	assert_made(below("https://a.test/npmx", "https://a.test/npm"), NULL);
	assert_made(below("http://a.test:443/npm/x", "https://a.test/npm"), NULL);
	assert_made(below("https://a.test@b.test/npm/x", "https://a.test/npm"), NULL);
	assert_made(url_decode("%40a%2Fb"), "@a/b");
	assert_made(url_decode("a%00"), NULL);
	assert_made(url_decode("a%4"), NULL);
}

static void a_bad_url_is_refused_without_its_password(void **state)
{
	static const char *const refused[] = { "ftp://u:hunter2@a.test",
					       "https://u:hunter2/@a.test",
					       "https://u:hunter2@a.test\\@b.test",
					       "https://u:hunter2@a.test/\r\nX: y" };

	(void)state;
	array_each(text, refused, ARRAY_LEN(refused)) {
		autoclear(url) url = { 0 };
		struct error err = { 0 };

		assert_int_equal(url_parse(&url, *text, &err), -1);
		assert_null(strstr(err.text, "hunter2"));
	}
}

static void controls_and_reordering_marks_are_escaped(void **state)
{
	(void)state;
	assert_made(text_escape("caf\xc3\xa9 \x1b[2J\n"), "caf\xc3\xa9 \\x1b[2J\\x0a");
	assert_made(text_escape("\xc2\x9b\xe2\x80\x8f\xc0\xaf"),
		    "\\xc2\\x9b\\xe2\\x80\\x8f\\xc0\\xaf");
	assert_made(text_command(WORDS("a", "", "$(b) c", "it's")), "a '' '$(b) c' 'it'\\''s'");
}

static char *normal(const char *bytes, size_t len)
{
	autoclear(buf) text = { 0 };

	buf_add(&text, bytes, len);
	return text_normalize(&text) ? buf_take(&text) : NULL;
}

static void saved_forms_of_text_become_plain(void **state)
{
	(void)state;
	assert_made(normal("\xef\xbb\xbfx\r\ny", 7), "x\ny");
	assert_made(normal("\xff\xfex\0\r\0\n\0", 8), "x\n");
	assert_made(normal("x\0y", 3), NULL);
}

static char *member_x(const char *text)
{
	autojson cJSON *value = json_parse(text, strlen(text), NULL);

	return xstrdup(json_string(value, "x"));
}

static void json_reads_as_javascript_reads_it(void **state)
{
	(void)state;
	assert_made(member_x("{\"x\":\"1\",\"X\":\"2\",\"x\":\"3\"}"), "3");
	assert_made(member_x("{\"x\":\"1\",\"x\\u0000\":\"2\"}"), "1");
	assert_made(member_x("{\"x\":\"\\ud800.\"}"), "\xef\xbf\xbd.");
	assert_made(member_x("{\"x\":\"\\\\u0000\"}"), "\\u0000");
	assert_made(member_x("{\"x\":\"1\"} more"), NULL);
	assert_made(member_x("{\"x\":\"\\u00zz\"}"), NULL);
}

static void secrets_are_known_by_name_or_by_a_url(void **state)
{
	(void)state;
	assert_true(env_is_secret("NPM_TOKEN=1") && env_is_secret("npm_config__auth=1"));
	assert_true(env_is_secret("MIRROR=https://u:p@a.test/"));
	assert_false(env_is_secret("MIRROR=https://a.test/@scope") || env_is_secret("CI=token"));
}

static char *login_in(const char *text)
{
	size_t len;
	const char *login = secret_find_login(text, &len);

	return login ? strndup(login, len) : NULL;
}

static void a_login_ends_at_the_last_at_sign_before_the_path(void **state)
{
	(void)state;
	assert_made(login_in("https://a.test/@scope https://token@b.test"), "token");
	assert_made(login_in("https://me@corp.test:p#s?s@a.test/x@1"), "me@corp.test:p#s?s");
	assert_made(login_in("https://git@corp.test:pass@a.test"), "git@corp.test:pass");
	assert_made(login_in("git+ssh://git@a.test/x"), NULL);
	assert_made(login_in("https://a.test\nme@corp.test"), NULL);
}

static void times_are_read_with_any_offset(void **state)
{
	time_t when;

	(void)state;
	assert_true(clock_parse("2026-01-31T10:30:00.123+01:00", &when));
	assert_made(clock_format(when), "2026-01-31T09:30:00Z");
	assert_true(clock_parse("2026-01-31", &when));
	assert_made(clock_format(when), "2026-01-31T00:00:00Z");
	assert_false(clock_parse("2026-01-31T10", &when) || clock_parse("soon", &when));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_path_is_within_a_folder_only_at_a_slash),
		cmocka_unit_test(odd_spellings_of_a_host_are_refused),
		cmocka_unit_test(a_pattern_covers_no_look_alike_and_no_other_port),
		cmocka_unit_test(a_url_is_below_only_its_own_origin_and_path),
		cmocka_unit_test(a_bad_url_is_refused_without_its_password),
		cmocka_unit_test(controls_and_reordering_marks_are_escaped),
		cmocka_unit_test(saved_forms_of_text_become_plain),
		cmocka_unit_test(json_reads_as_javascript_reads_it),
		cmocka_unit_test(secrets_are_known_by_name_or_by_a_url),
		cmocka_unit_test(a_login_ends_at_the_last_at_sign_before_the_path),
		cmocka_unit_test(times_are_read_with_any_offset),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
