#include "lib/checks/summary.h"

#include "lib/base/buf.h"
#include "lib/base/str.h"

#define NAMES_SHOWN 4

/* "a, b, c, d and 7 more", from the subjects of the notices of @event; returns the first one. */
static const struct notice *list_subjects(struct notices *notices, const char *event,
					  struct buf *out)
{
	const struct notice *first = NULL;
	size_t count = 0;

	array_each(notice, notices->items, notices->len) {
		if (!str_eq(notice->event, event) || !notice->subject)
			continue;
		if (count++ < NAMES_SHOWN)
			buf_addf(out, "%s%s", first ? ", " : "", notice->subject);
		if (!first)
			first = notice;
	}
	if (count > NAMES_SHOWN)
		buf_addf(out, " and %zu more", count - NAMES_SHOWN);
	return first;
}

static void add_advisories(struct notices *notices)
{
	autoclear(buf) counts = { 0 };
	const char *worst = NULL;
	size_t total = 0;

	for (int level = SEVERITY_CRITICAL; level > SEVERITY_NONE; level--) {
		size_t count = 0;

		array_each(notice, notices->items, notices->len)
			if (str_eq(str_after(notice->event, "advisory_"), severity_names[level]) &&
			    !count++ && !worst)
				worst = notice->message;
		if (count)
			buf_addf(&counts, "%s%zu %s", total ? ", " : "", count,
				 severity_names[level]);
		total += count;
	}
	if (total == 1)
		notice_add(notices, NOTICE_WARNING, "advisories", NULL, NULL, "%s advisory: %s",
			   buf_str(&counts), worst);
	else if (total)
		notice_add(notices, NOTICE_WARNING, "advisories", NULL, NULL,
			   "%zu advisories (%s), which `nvx scan` lists; the worst: %s", total,
			   buf_str(&counts), worst);
}

static void add_held(struct notices *notices, const struct check_rules *rules)
{
	autoclear(buf) names = { 0 };

	if (list_subjects(notices, "version_held", &names))
		notice_add(notices, NOTICE_WARNING, "versions_held", NULL, NULL,
			   "held back, as under %u hours old: %s (`nvx -y COMMAND` takes them)",
			   rules->min_age_hours, buf_str(&names));
}

static void add_unchecked(struct notices *notices, const struct check_rules *rules)
{
	autoclear(buf) names = { 0 };
	const struct notice *first = list_subjects(notices, "package_unchecked", &names);
	const char *why = first ? strstr(first->message, ": ") : NULL;

	if (why && rules->refuse_unavailable)
		notice_add(
			notices, NOTICE_ALWAYS, "unchecked_refused", NULL, NULL,
			"refused %s: not checked for malware%s (on_unavailable = warn would go on)",
			buf_str(&names), why);
	else if (why)
		notice_add(notices, NOTICE_WARNING, "packages_unchecked", NULL, NULL,
			   "not checked for malware or advisories: %s%s", buf_str(&names), why);
}

void summary_add(struct notices *notices, const struct check_rules *rules)
{
	add_advisories(notices);
	add_held(notices, rules);
	add_unchecked(notices, rules);
}
