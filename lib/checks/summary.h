/* One line for each kind of thing that the checks found in many packages. */
#pragma once

#include "lib/base/hash_table.h"
#include "lib/base/notice.h"
#include "lib/checks/check_rules.h"

/* The kinds up to SEVERITY_CRITICAL are advisories of that severity. */
enum summary_kind { SUMMARY_HELD = SEVERITY_CRITICAL + 1, SUMMARY_UNCHECKED, SUMMARY_KIND_COUNT };

struct summary_item {
	char *key;
	enum summary_kind kind;
	char *text; /* The package; for an advisory, the package and the advisory. */
	char *cause; /* Why it is unchecked, or NULL. */
};

/* The zero value is empty. */
struct summary {
	struct table items;
};

/* Copies its strings. False if @summary has that @text of that @kind already. */
bool summary_note(struct summary *summary, enum summary_kind kind, const char *text,
		  const char *cause);

/* The first item of @kind, or NULL. */
const struct summary_item *summary_first(const struct summary *summary, enum summary_kind kind);

/* Add the lines to @notices. */
void summary_report(const struct summary *summary, const struct check_rules *rules,
		    struct notices *notices);

void summary_clear(struct summary *summary);
