/* The files that matter in any project, and matching names against them and the layouts'. Pure. */
#pragma once

#include "lib/project/layout.h"

struct rule_pattern {
	const struct mark_rule *rule;
	char *folder; /* The name of the folder that must hold it, or NULL. */
	const char *name;
};

struct file_rules {
	struct rule_pattern *patterns;
	size_t count;
	uint64_t hash; /* Of the patterns. */
	uint64_t starts[256]; /* For each first letter, a bit for each second one: a quick "no". */
};

/* Whole other trees that a protected folder may hold. They are read-only, but not compared. */
#define UNWATCHED_FOLDERS WORDS("worktrees", "node_modules")

/* For what matters by its place and not by its name. */
extern const struct mark_rule rule_git, rule_reached, rule_secret, rule_sealed;

/* Gather the rules of the NULL-terminated @layouts, and the common ones. */
void file_rules_init(struct file_rules *rules, const struct project_layout *const *layouts);

/*
 * The rule for the entry @name, of the DT_ @type, in a folder named @folder; or NULL.
 * Case is ignored, as some file systems do.
 */
const struct mark_rule *file_rules_match(const struct file_rules *rules, const char *folder,
					 const char *name, unsigned type);

/* The rule whose first name is @name, or NULL. */
const struct mark_rule *file_rules_named(const struct file_rules *rules, const char *name);

/* Whether a file with this name is hidden, whatever else its rule says. */
bool file_rules_is_secret(const char *name);

/* Whether files of this kind are read-only inside, and set aside when new. */
bool file_rules_protects(enum mark_kind kind);

void file_rules_clear(struct file_rules *rules);
