#include "lib/project/file_rules.h"

#include <ctype.h>
#include <fnmatch.h>

#include "lib/base/mem.h"
#include "lib/base/str.h"

const struct mark_rule rule_git = { WORDS(".git"), MARK_GIT, NULL, NULL };
const struct mark_rule rule_reached = { WORDS("(reached)"), MARK_AUTORUN, NULL, NULL };
const struct mark_rule rule_sealed = { WORDS("(sealed)"), MARK_SEALED, NULL, NULL };
const struct mark_rule rule_secret = {
	WORDS(".env", ".env.*", ".env-*", ".env_*", ".envrc", ".envrc.*", ".dev.vars",
	      ".dev.vars.*", ".git-credentials", ".netrc", ".pypirc"),
	MARK_SECRET,
	NULL,
	NULL,
};

static const char *const templates[] = {
	"*example*", "*sample*", "*template*", "*.dist", "*.defaults", "*.schema",
	"*.tpl",     "*.js",	 "*.[cm]js",   "*.ts",	 NULL,
};

static const struct mark_rule common[] = {
	{ WORDS(".nvx.ini", ".nvx-policy.json"), MARK_POLICY, NULL, NULL },
	/* CI. */
	{ WORDS(".github/workflows", ".github/actions", ".github/hooks", ".gitlab-ci.yml",
		".circleci", ".buildkite", ".forgejo", ".gitea", ".woodpecker*", ".drone.yml",
		".travis.yml", "azure-pipelines.yml", "bitbucket-pipelines.yml", "jenkinsfile"),
	  MARK_AUTORUN, NULL, NULL },
	/* Editors. */
	{ WORDS(".vscode", ".idea", ".zed", ".helix", ".devcontainer", ".devcontainer.json",
		".gitpod.yml", ".exrc", ".nvimrc", ".nvim.lua", ".lazy.lua", ".dir-locals.el"),
	  MARK_AUTORUN, NULL, NULL },
	/* Agents. */
	{ WORDS(".claude", ".cursor", ".codex", ".gemini", ".mcp.json", ".windsurf", ".continue",
		".roo", ".kiro", ".amazonq", ".opencode", "opencode.json", "opencode.jsonc",
		".aider.conf.yml"),
	  MARK_AUTORUN, NULL, NULL },
	/* Git's helpers, and what shells load on entering a folder. */
	{ WORDS(".husky", ".githooks", ".gitmodules", ".pre-commit-config.yaml", "lefthook.*",
		".lefthook*", "lefthook-local.*", ".hg", ".envrc", ".envrc.local", ".direnv",
		"mise.toml", "mise.*.toml", ".mise*", ".tool-versions"),
	  MARK_AUTORUN, NULL, NULL },
	{ WORDS("agents.md", "claude.md", "claude.local.md", "gemini.md", ".cursorrules",
		".windsurfrules", ".clinerules", ".github/copilot-instructions.md",
		".lintstagedrc*", "lint-staged.config.*"),
	  MARK_NOTED, NULL, NULL },
	{ 0 },
};

static uint64_t second_letter(const char *name)
{
	return (uint64_t)1 << (tolower((unsigned char)name[1]) & 63);
}

static void note_start(struct file_rules *rules, const char *pattern)
{
	rules->starts[(unsigned char)*pattern] |= second_letter(pattern);
}

/* Every pattern starts with two plain letters. */
static void add_rule(struct file_rules *rules, const struct mark_rule *rule)
{
	for (const char *const *name = rule->names; *name; name++) {
		const char *slash = strchr(*name, '/');
		struct rule_pattern pattern = { rule, NULL, slash ? slash + 1 : *name };

		if (slash)
			pattern.folder = xstrndup(*name, (size_t)(slash - *name));
		rules->hash = rules->hash * 31 + str_hash(*name);
		note_start(rules, *name);
		note_start(rules, pattern.name);
		*array_push(rules->patterns, rules->count) = pattern;
	}
}

void file_rules_init(struct file_rules *rules, const struct project_layout *const *layouts)
{
	*rules = (struct file_rules){ 0 };
	add_rule(rules, &rule_git);
	for (; *layouts; layouts++)
		for (const struct mark_rule *rule = (*layouts)->rules; rule->names; rule++)
			add_rule(rules, rule);
	for (const struct mark_rule *rule = common; rule->names; rule++)
		add_rule(rules, rule);
	add_rule(rules, &rule_secret);
}

static bool fits(const struct rule_pattern *pattern, const char *folder, const char *name,
		 unsigned type)
{
	enum mark_kind kind = pattern->rule->kind;

	/* A link in the folder's place could lead to one of any name. */
	if (type == DT_LNK && file_rules_protects(kind) && str_eq(pattern->folder, name))
		return true;
	if (*pattern->name != *name || fnmatch(pattern->name, name, 0) != 0 ||
	    (pattern->folder && !str_eq_nocase(pattern->folder, folder)))
		return false;
	if (kind == MARK_PACKAGES)
		return type == DT_DIR || type == DT_LNK;
	return file_rules_protects(kind) ||
	       (type != DT_DIR && (kind != MARK_SECRET || file_rules_is_secret(name)));
}

const struct mark_rule *file_rules_match(const struct file_rules *rules, const char *folder,
					 const char *name, unsigned type)
{
	if (!*name || !(rules->starts[tolower((unsigned char)*name)] & second_letter(name)))
		return NULL;
	autofree char *lower = str_lower(xstrdup(name));

	array_each(pattern, rules->patterns, rules->count)
		if (fits(pattern, folder, lower, type))
			return pattern->rule;
	return NULL;
}

const struct mark_rule *file_rules_named(const struct file_rules *rules, const char *name)
{
	if (str_eq(name, rule_reached.names[0]))
		return &rule_reached;
	if (str_eq(name, rule_sealed.names[0]))
		return &rule_sealed;
	array_each(pattern, rules->patterns, rules->count)
		if (str_eq(name, pattern->rule->names[0]))
			return pattern->rule;
	return NULL;
}

bool file_rules_is_secret(const char *name)
{
	autofree char *lower = str_lower(xstrdup(name));

	return str_matches(lower, rule_secret.names) && !str_matches(lower, templates);
}

bool file_rules_protects(enum mark_kind kind)
{
	return kind == MARK_GIT || kind == MARK_AUTORUN || kind == MARK_POLICY ||
	       kind == MARK_PLUGIN || kind == MARK_SEALED;
}

void file_rules_clear(struct file_rules *rules)
{
	array_each(pattern, rules->patterns, rules->count)
		free(pattern->folder);
	free(rules->patterns);
	*rules = (struct file_rules){ 0 };
}
