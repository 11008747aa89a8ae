/* Versions, severities, platforms, and how well look-alike names are told. */
#include <stdio.h>

#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/str.h"
#include "lib/checks/cvss.h"
#include "lib/checks/lookalike.h"
#include "lib/checks/package.h"
#include "lib/ecosystems/semver.h"
#include "shims/platform.h"
#include "tests/unit/unit.h"

#define TOP 500

static void versions_are_in_the_order_of_semver(void **state)
{
	const char *const *texts = WORDS("0.9.10", "1.0.0-1", "1.0.0-alpha", "1.0.0-alpha.1",
					 "1.0.0-alpha.beta", "1.0.0-beta.2", "1.0.0-beta.11",
					 "1.0.0-rc.1", "1.0.0+build", "1.2.0", "1.10.0");
	struct version a, b;

	(void)state;
	for (int i = 0; texts[i]; i++) {
		for (int j = 0; texts[j]; j++) {
			assert_true(version_parse(&a, texts[i]) && version_parse(&b, texts[j]));
			int order = version_compare(&a, &b);

			assert_int_equal((order > 0) - (order < 0), (i > j) - (i < j));
		}
	}
}

static void a_vector_gets_the_severity_of_its_score(void **state)
{
	(void)state;
	assert_int_equal(cvss_severity("CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H"),
			 SEVERITY_CRITICAL);
	assert_int_equal(cvss_severity("CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:N/I:N/A:H"),
			 SEVERITY_HIGH);
	assert_int_equal(cvss_severity("CVSS:3.1/AV:N/AC:L/PR:N/UI:R/S:C/C:L/I:L/A:N"),
			 SEVERITY_MODERATE);
	assert_int_equal(cvss_severity("CVSS:3.1/AV:N/AC:H/PR:N/UI:N/S:U/C:L/I:N/A:N"),
			 SEVERITY_LOW);
	assert_int_equal(cvss_severity("AV:N"), SEVERITY_NONE);
}

static bool fields_exclude(const char *text)
{
	autojson cJSON *fields = json_parse(text, strlen(text), NULL);

	assert_non_null(fields);
	return platform_fields_exclude(fields);
}

static void only_a_certain_mismatch_is_another_platform(void **state)
{
	(void)state;
	assert_true(fields_exclude("{\"os\":\"darwin\"}"));
	assert_true(fields_exclude("{\"os\":[\"!linux\"]}"));
	assert_true(fields_exclude("{\"os\":[\"linux\"],\"cpu\":[\"s390x\"]}"));
	assert_true(fields_exclude("{\"libc\":[\"musl\"]}"));
	assert_false(fields_exclude("{\"os\":[\"!win32\"],\"cpu\":[\"x64\",\"arm64\"]}"));
	assert_false(fields_exclude("{\"os\":[\"any\"],\"cpu\":[]}"));
	assert_true(platform_conditions_exclude("(os=darwin | os=win32) & cpu=x64"));
	assert_true(platform_conditions_exclude("!os=linux"));
	assert_false(platform_conditions_exclude("(os=darwin | os=linux) & libc=glibc"));
	assert_false(platform_conditions_exclude(NULL));
	assert_true(platform_marker_excludes("python_full_version < '3.9' and os_name == 'nt'"));
	assert_true(platform_marker_excludes("(os_name == 'nt' and extra == 'a') or "
					     "sys_platform != 'linux'"));
	assert_false(platform_marker_excludes("os_name == 'nt' or python_full_version < '3.9'"));
	assert_false(platform_marker_excludes("sys_platform == 'linux' or os_name == 'nt'"));
	assert_false(platform_marker_excludes("sys_platform != 'win32'"));
	assert_false(platform_marker_excludes(NULL));
}

static bool alarms(enum ecosystem ecosystem, const char *typed)
{
	autofree char *name = package_name(ecosystem, typed);
	autofree char *meant = name ? lookalike_meant(ecosystem, name) : NULL;

	return meant != NULL;
}

static char key_beside(char key)
{
	const char *at = strchr("1234567890 qwertyuiop asdfghjkl zxcvbnm ", key);

	return !at ? '\0' : at[1] != ' ' ? at[1] : at[-1];
}

/* At each place: the letter left out, doubled, swapped with the next, or its neighbouring key. */
static void make_slips(const char *name, struct strv *slips)
{
	for (int at = 0; name[at]; at++) {
		const char *rest = name + at + 1;

		strv_addf(slips, "%.*s%s", at, name, rest);
		strv_addf(slips, "%.*s%s", at + 1, name, name + at);
		if (*rest && *rest != name[at])
			strv_addf(slips, "%.*s%c%c%s", at, name, *rest, name[at], rest + 1);
		if (key_beside(name[at]))
			strv_addf(slips, "%.*s%c%s", at, name, key_beside(name[at]), rest);
	}
}

/* A slip counts when it is a valid name and no shipped one. Every @step-th is tried. */
static void measure(enum ecosystem ecosystem, const char *file, size_t step)
{
	autoclear(strv) popular = { 0 }, real = { 0 }, slips = { 0 };
	autoclear(buf) text = { 0 };
	size_t false_alarms = 0, honest = 0, caught = 0, tried = 0;

	assert_int_equal(file_read(AT_FDCWD, file, 1 << 20, &text, NULL), 0);
	strv_split(&real, text.data, "\n");
	strv_split(&popular, ecosystem_row(ecosystem)->popular_names, "\n");
	for (size_t i = 0; i < real.len; i += step, honest++) {
		assert_false(strv_has(&popular, real.items[i]));
		false_alarms += alarms(ecosystem, real.items[i]);
	}
	for (size_t i = 0; i < TOP; i++)
		make_slips(popular.items[i], &slips);
	for (size_t i = 0; i < slips.len; i += step) {
		autofree char *name = package_name(ecosystem, slips.items[i]);

		if (name && !strv_has(&popular, name)) {
			tried++;
			caught += alarms(ecosystem, name);
		}
	}
	printf("# | %s: %zu false alarms in %zu real names; %zu of %zu slips caught\n",
	       ecosystem_row(ecosystem)->name, false_alarms, honest, caught, tried);
	assert_true(false_alarms * 1000 < honest * 2);
	assert_true(caught * 10 > tried * 9);
}

static void slips_are_caught_and_real_names_pass(void **state)
{
	const char *seconds = getenv("BENCH_SECONDS");
	size_t step = seconds && *seconds ? 1 : 7;

	(void)state;
	measure(ECOSYSTEM_NPM, "tests/bench/names/npm.txt", step);
	measure(ECOSYSTEM_PYPI, "tests/bench/names/pypi.txt", step);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(versions_are_in_the_order_of_semver),
		cmocka_unit_test(a_vector_gets_the_severity_of_its_score),
		cmocka_unit_test(only_a_certain_mismatch_is_another_platform),
		cmocka_unit_test(slips_are_caught_and_real_names_pass),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
