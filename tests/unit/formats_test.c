/* Manifests, workspace patterns and settings, read as the managers read them. */
#include "tests/unit/unit.h"

#include "lib/base/mem.h"
#include "lib/base/str.h"
#include "lib/base/toml.h"
#include "shims/config/value.h"

/* The tree as JSON, or the error. */
static char *parsed(parse_fn *parse, const char *text)
{
	struct error err = { 0 };
	autojson cJSON *tree = parse(text, strlen(text), &err);

	return tree ? cJSON_PrintUnformatted(tree) : xstrdup(err.text);
}

static void a_manifest_may_be_written_as_bun_reads_it(void **state)
{
	static const char *const rows[][2] = {
		{ "// c\n{/* \" */\"a\":[1,/**//**/],// '\n}", "{\"a\":[1]}" },
		{ "\xef\xbb\xbf{\"a\":\"//b/*,]\",}", "{\"a\":\"//b/*,]\"}" },
		{ "{'a':'it\\'s \"b\"\\n\\\\',}", "{\"a\":\"it's \\\"b\\\"\\n\\\\\"}" },
		{ "{/*\n\n*/a:1}", "line 3: not valid JSON" },
		{ "{\"a\":1,,}", "line 1: not valid JSON" },
		{ "{'a\\", "line 1: not valid JSON" },
	};

	(void)state;
	array_each(row, rows, ARRAY_LEN(rows))
		assert_made(parsed(jsonc_parse, (*row)[0]), (*row)[1]);
}

static void toml_is_read_in_version_1_1_and_at_any_size(void **state)
{
	static const char *const rows[][2] = {
		{ "a = 07:32", "{\"a\":\"07:32\"}" },
		{ "a = [1979-05-27 07:32Z, 1979-05-27]",
		  "{\"a\":[\"1979-05-27 07:32Z\",\"1979-05-27\"]}" },
		{ "a = {\n b = \"\\x41\", # c\n}", "{\"a\":{\"b\":\"A\"}}" },
		{ "[[a]]\nb = 1\n[[a]]\nb = 0x1_0\n[a.c]",
		  "{\"a\":[{\"b\":1},{\"b\":16,\"c\":{}}]}" },
		{ "a.b = 1\n\"a\".'b' = 2", "line 2: \"b\" is set twice" },
	};
	autoclear(buf) large = { 0 };

	(void)state;
	array_each(row, rows, ARRAY_LEN(rows))
		assert_made(parsed(toml_parse, (*row)[0]), (*row)[1]);
	for (int i = 0; i < 50000; i++)
		buf_addf(&large, "[words.w%d]\n", i);

	autojson cJSON *tree = toml_parse(large.data, large.len, NULL);

	assert_int_equal(cJSON_GetArraySize(json_get(tree, "words")), 50000);
}

static void a_yaml_copy_keeps_each_type(void **state)
{
	static const char text[] = "a: &x { n: -1.5, s: '20', t: \"true\", none: }\n"
				   "b: { <<: *x, n: ~ }\nc: [True, a b, '']\n";
	autojson cJSON *tree = yaml_format.parse(text, strlen(text), NULL);
	autoclear(buf) copy = { 0 };

	(void)state;
	assert_string_equal(json_string(json_get(tree, "b"), "n"), "~");
	assert_string_equal(json_string(json_get(tree, "b"), "s"), "20");
	cJSON_DeleteItemFromObject(tree, "b");
	yaml_format.print(tree, &copy);
	assert_string_equal(copy.data,
			    "\"a\": {\"n\": -1.5, \"s\": \"20\", \"t\": \"true\", \"none\": }\n"
			    "\"c\": [True, \"a b\", \"\"]\n");
}

/* Each row is what at least one of npm, pnpm, Yarn 4 and Bun takes for members, or none does. */
static void workspace_patterns_name_the_managers_members(void **state)
{
	static const char *const rows[][2] = {
		{ "p/*", "p/a p/old p/n2" },
		{ "p/!(old)", "p/a p/n2" },
		{ "p/@(a|old) !p/old", "p/a" },
		{ "p/(a|old)", "p/a p/old" },
		{ "p/n+([0-9])", "p/n2" },
		{ "p/{a,{x/deep,none}}", "p/a p/x/deep" },
		{ "p/n{1..3} p/{a..c}", "p/a p/n2" },
		{ "p\\*", "p/a p/old p/n2" },
		{ "/p/a/ ./p//x/../old", "p/a p/old" },
		{ "!!p/a", "p/a" },
		{ "!(x)/a", "p/a" },
		{ "!p/old p/*", "p/a p/n2" },
		{ "p/** !**/x/** !p/n?", "p/a p/old" },
		{ "p/a !p/x/** p/x/deep", "p/a p/x/deep" },
		{ "../p/* P/a p", "" },
		{ "p/{0..99}{0..99}", "p/a p/old p/n2 p/x/deep" }, /* Past the limits. */
	};

	(void)state;
	array_each(row, rows, ARRAY_LEN(rows)) {
		autoclear(strv) patterns = { 0 };
		autoclear(strv) members = { 0 };

		strv_split(&patterns, (*row)[0], " ");
		for (const char *const *dir = WORDS("p/a", "p/old", "p/n2", "p/x/deep"); *dir;
		     dir++)
			if (layout_covers(&patterns, *dir))
				strv_add(&members, *dir);
		assert_made(strv_join(&members, " "), (*row)[1]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_manifest_may_be_written_as_bun_reads_it),
		cmocka_unit_test(toml_is_read_in_version_1_1_and_at_any_size),
		cmocka_unit_test(a_yaml_copy_keeps_each_type),
		cmocka_unit_test(workspace_patterns_name_the_managers_members),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
