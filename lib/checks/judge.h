/* One package against the rules and what OSV has said. */
#pragma once

#include "lib/base/notice.h"
#include "lib/checks/answers.h"
#include "lib/checks/package.h"
#include "lib/checks/summary.h"

struct finding {
	const struct advisory *advisory;
	enum severity severity; /* An unrated advisory counts as high, and malware as critical. */
	bool allowed;
	bool refuses;
};

struct judgement {
	bool blocked;
	bool unchecked; /* OSV should have been asked, and no fresh, whole answer is at hand. */
	bool refused; /* By the blocklist or a finding; being unchecked is apart from that. */
	struct finding *findings; /* Those that refuse first. Aliases of each other are one. */
	size_t finding_count;
};

/* Whether @package is private by its scope or its name, and so is never named to OSV. */
bool judge_private(const struct check_rules *rules, const struct package *package);

/* The findings point into @answers. */
void judge_package(struct judgement *judgement, const struct check_rules *rules,
		   struct answers *answers, const struct package *package);

/*
 * Add a refusal, or else a verbose notice for each finding and for being unchecked because of
 * @trouble; those go into @summary too. Returns whether @package must not be installed.
 */
bool judge_notices(struct notices *notices, struct summary *summary,
		   const struct check_rules *rules, const struct judgement *judgement,
		   const struct package *package, const char *trouble);

/* Add the refusal of @name, which is newly asked for, if it is blocked or a look-alike. */
void judge_name(struct notices *notices, const struct check_rules *rules, enum ecosystem ecosystem,
		const char *name);

/* The `nvx allow` command for @value, of @kind. The caller frees it. */
char *judge_grant(const struct check_rules *rules, const char *kind, const char *value);

/* That @label was not checked. Returns whether the rules make that a refusal. */
bool judge_notice_unchecked(struct notices *notices, struct summary *summary,
			    const struct check_rules *rules, const char *label,
			    const char *trouble);

/* Whether it is refused as malware. */
bool judge_is_malware(const struct judgement *judgement);

void judgement_clear(struct judgement *judgement);
