#include "lib/checks/summary.h"

#include "lib/base/buf.h"
#include "lib/base/mem.h"
#include "lib/base/str.h"

#define NAMES_SHOWN 4

bool summary_note(struct summary *summary, enum summary_kind kind, const char *text,
		  const char *cause)
{
	autofree char *key = xasprintf("%u %s", kind, text);
	struct summary_item *item = table_get(&summary->items, key, sizeof(*item));

	if (item->text)
		return false;
	item->kind = kind;
	item->text = xstrdup(text);
	item->cause = xstrdup(cause);
	return true;
}

const struct summary_item *summary_first(const struct summary *summary, enum summary_kind kind)
{
	table_each(struct summary_item, item, &summary->items)
		if (item->kind == kind)
			return item;
	return NULL;
}

/* Write "a, b, c, d and 7 more" for the items of @kind to @out, and return how many they are. */
static size_t list_items(const struct summary *summary, enum summary_kind kind, struct buf *out)
{
	size_t count = 0;

	table_each(struct summary_item, item, &summary->items)
		if (item->kind == kind && count++ < NAMES_SHOWN && out)
			buf_addf(out, "%s%s", count > 1 ? ", " : "", item->text);
	if (count > NAMES_SHOWN && out)
		buf_addf(out, " and %zu more", count - NAMES_SHOWN);
	return count;
}

static void add_advisories(const struct summary *summary, struct notices *notices)
{
	autoclear(buf) counts = { 0 };
	const struct summary_item *worst = NULL;
	size_t total = 0;

	for (unsigned level = SEVERITY_CRITICAL; level > SEVERITY_NONE; level--) {
		size_t count = list_items(summary, level, NULL);

		worst = worst ?: summary_first(summary, level);
		if (count)
			buf_addf(&counts, "%s%zu %s", total ? ", " : "", count,
				 severity_names[level]);
		total += count;
	}
	if (worst && total == 1)
		notice_add(notices, NOTICE_WARNING, "advisories", NULL, NULL, "%s advisory: %s",
			   buf_str(&counts), worst->text);
	else if (worst)
		notice_add(notices, NOTICE_WARNING, "advisories", NULL, NULL,
			   "%zu advisories (%s), which `nvx scan` lists; the worst: %s", total,
			   buf_str(&counts), worst->text);
}

static void add_held(const struct summary *summary, const struct check_rules *rules,
		     struct notices *notices)
{
	autoclear(buf) names = { 0 };

	if (list_items(summary, SUMMARY_HELD, &names))
		notice_add(notices, NOTICE_WARNING, "versions_held", NULL, NULL,
			   "held back, as under %u hours old: %s (`nvx -y COMMAND` takes them)",
			   rules->min_age_hours, buf_str(&names));
}

static void add_unchecked(const struct summary *summary, const struct check_rules *rules,
			  struct notices *notices)
{
	autoclear(buf) names = { 0 };

	if (!list_items(summary, SUMMARY_UNCHECKED, &names))
		return;
	const char *why = summary_first(summary, SUMMARY_UNCHECKED)->cause ?: "no cause was given";

	if (rules->refuse_unavailable)
		notice_add(
			notices, NOTICE_ALWAYS, "unchecked_refused", NULL, NULL,
			"refused %s: not checked for malware: %s (on_unavailable = warn would go on)",
			buf_str(&names), why);
	else
		notice_add(notices, NOTICE_WARNING, "packages_unchecked", NULL, NULL,
			   "not checked for malware or advisories: %s: %s", buf_str(&names), why);
}

void summary_report(const struct summary *summary, const struct check_rules *rules,
		    struct notices *notices)
{
	add_advisories(summary, notices);
	add_held(summary, rules, notices);
	add_unchecked(summary, rules, notices);
}

static void release(void *record)
{
	struct summary_item *item = record;

	free(item->text);
	free(item->cause);
}

void summary_clear(struct summary *summary)
{
	table_release(&summary->items, release);
}
