/* How pnpm 9 to 12 read their command lines. Whatever 12's strict parser takes, nopt's does too. */
#include "lib/base/str.h"
#include "shims/grammar/runner.h"
#include "shims/grammar/words.h"
#include "shims/pnpm/pnpm.h"

static const struct verb verbs[] = {
	{ "add", DOES_ADD, "" },
	{ "install", DOES_ADD, "i" },
	{ "install-test", DOES_ADD, "it" },
	{ "ci", DOES_INSTALL, "clean-install ic install-clean" },
	{ "update", DOES_INSTALL, "up upgrade" },
	{ "remove", DOES_INSTALL, "rm uninstall un uni" },
	{ "dedupe", DOES_INSTALL, "" },
	{ "prune", DOES_INSTALL, "" },
	{ "link", DOES_INSTALL, "ln" },
	{ "unlink", DOES_INSTALL, "dislink" },
	{ "deploy", DOES_INSTALL, "" },
	{ "pipeline", DOES_INSTALL, "" },
	{ "patch-commit", DOES_INSTALL, "" },
	{ "patch-remove", DOES_INSTALL, "" },
	{ "patch", DOES_RESOLVE, "" },
	{ "fetch", DOES_RESOLVE, "" },
	{ "import", DOES_RESOLVE, "" },
	{ "rebuild", DOES_REBUILD, "rb" },
	{ "edit", DOES_REBUILD, "" },
	{ "approve-builds", DOES_REBUILD, "approve" },
	{ "dlx", DOES_EXEC, "" },
	{ "create", DOES_CREATE, "" },
	{ "self-update", DOES_GLOBAL, "" },

	{ "with", DOES_EXEC, "" },
	{ "audit", DOES_INFO, "" },
	{ "catalog", DOES_GROUP, "" },
	{ "catalog migrate", DOES_INSTALL, "" },
	{ "permissions", DOES_GROUP, "" },
	{ "permissions approve", DOES_REBUILD, "" },
	{ "permissions list", DOES_INFO, "ls help" },
	{ "runtime", DOES_TOOLCHAIN, "rt" },
	{ "store", DOES_GROUP, "" },
	{ "store add", DOES_RESOLVE, "" },
	{ "store path", DOES_INFO, "" },
	{ "store prune", DOES_CONFIG, "" },
	{ "store status", DOES_INFO, "help" },

	{ "run", DOES_SCRIPT, "run-script" },
	{ "exec", DOES_SCRIPT, "" },
	{ "test", DOES_SCRIPT, "t tst" },
	{ "start", DOES_SCRIPT, "" },
	{ "stop", DOES_SCRIPT, "" },
	{ "restart", DOES_SCRIPT, "" },
	{ "pack", DOES_SCRIPT, "" },

	{ "env", DOES_TOOLCHAIN, "" },
	{ "pack-app", DOES_TOOLCHAIN, "" },
	{ "setup", DOES_TOOLCHAIN, "" },
	{ "shim", DOES_TOOLCHAIN, "" },

	{ "cache", DOES_CONFIG, "" },
	{ "change", DOES_CONFIG, "" },
	{ "clean", DOES_CONFIG, "purge" },
	{ "config", DOES_CONFIG, "c get set" },
	{ "init", DOES_CONFIG, "" },
	{ "lane", DOES_CONFIG, "" },
	{ "pkg", DOES_CONFIG, "set-script ss" },
	{ "version", DOES_CONFIG, "" },

	{ "access", DOES_ACCOUNT, "" },
	{ "deprecate", DOES_ACCOUNT, "undeprecate" },
	{ "dist-tag", DOES_ACCOUNT, "dist-tags" },
	{ "login", DOES_ACCOUNT, "adduser" },
	{ "logout", DOES_ACCOUNT, "" },
	{ "owner", DOES_ACCOUNT, "owners" },
	{ "profile", DOES_ACCOUNT, "" },
	{ "publish", DOES_ACCOUNT, "" },
	{ "stage", DOES_ACCOUNT, "" },
	{ "star", DOES_ACCOUNT, "stars unstar" },
	{ "team", DOES_ACCOUNT, "" },
	{ "token", DOES_ACCOUNT, "" },
	{ "unpublish", DOES_ACCOUNT, "" },
	{ "whoami", DOES_ACCOUNT, "" },

	{ "bin", DOES_INFO, "" },
	{ "bugs", DOES_INFO, "issues" },
	{ "cat-file", DOES_INFO, "" },
	{ "cat-index", DOES_INFO, "" },
	{ "completion", DOES_INFO, "completion-server" },
	{ "docs", DOES_INFO, "home" },
	{ "doctor", DOES_INFO, "" },
	{ "find-hash", DOES_INFO, "" },
	{ "fund", DOES_INFO, "" },
	{ "help", DOES_INFO, "" },
	{ "ignored-builds", DOES_INFO, "" },
	{ "licenses", DOES_INFO, "licences" },
	{ "list", DOES_INFO, "ls ll la" },
	{ "outdated", DOES_INFO, "" },
	{ "peers", DOES_INFO, "" },
	{ "ping", DOES_INFO, "" },
	{ "prefix", DOES_INFO, "" },
	{ "repo", DOES_INFO, "" },
	{ "root", DOES_INFO, "" },
	{ "sbom", DOES_INFO, "" },
	{ "search", DOES_INFO, "s se find" },
	{ "tasks", DOES_INFO, "" },
	{ "view", DOES_INFO, "info show v" },
	{ "why", DOES_INFO, "" },
};

static const struct grammar grammar = {
	.dialect = DIALECT_NOPT,
	.switches =
		"aggregate-output all bail config dev dry-run fail-if-no-match fix-lockfile force "
		"frozen-lockfile global help if-present ignore-pnpmfile ignore-scripts "
		"ignore-workspace ignore-workspace-root-check include-workspace-root "
		"interactive json latest legacy lockfile lockfile-only long offline optional "
		"parallel parseable prefer-frozen-lockfile prefer-offline prod production "
		"progress recursive report-summary reporter-hide-prefix reverse save save-dev "
		"save-exact save-optional save-peer save-prod sequential shamefully-hoist "
		"shell-mode silent sort stream strict-peer-dependencies use-stderr version "
		"workspace workspace-root yes",
	.valued = "changed-files-ignore-pattern dir filter filter-prod loglevel prefix reporter "
		  "test-pattern",
	.optional = "access allow-build audit-level cache-dir child-concurrency cpu depth edit-dir "
		    "env-file fetch-timeout fix global-bin-dir global-dir "
		    "global-virtual-store-dir patches-dir http-proxy https-proxy "
		    "libc lockfile-dir modules-dir network-concurrency no-proxy node-linker "
		    "npmrc-auth-file os otp out pack-destination package package-import-method "
		    "registry resume-from save-catalog-name save-prefix state-dir store-dir tag "
		    "user-agent userconfig virtual-store-dir workspace-concurrency "
		    "workspace-packages",
	.shorts = "c=shell-mode C=dir d=save-dev D=save-dev E=save-exact f=force F=filter g=global "
		  "h=help i=interactive L=latest O=save-optional p=save-prod P=prod r=recursive "
		  "s=silent v=version w=workspace-root y=yes",
	.dirs = "dir prefix",
	GRAMMAR_VERBS(verbs),
};

#define HARMLESS "silent reporter loglevel color yes allow-build offline prefer-offline"

/* The verb behind the words that only wrap one. */
static enum effect read_verb(struct parser *parser)
{
	for (;;) {
		const char *word = parser_flags(parser);
		enum effect effect;

		if (word && words_have("recursive multi m pm", word)) {
			parser_take(parser);
			continue;
		}
		effect = parser_verb(parser);
		if (!parser_verb_in(parser, "with") || !str_eq(parser_flags(parser), "current"))
			return effect;
		parser_take(parser);
		parser->cmdline->verb = NULL;
	}
}

static void read_command(struct parser *parser, enum effect effect)
{
	const struct cmdline *cmdline = parser->cmdline;

	if (parser_verb_in(parser, "dlx")) {
		runner_read(parser, HARMLESS);
	} else if (parser_verb_in(parser, "create")) {
		runner_read_initializer(parser);
	} else if (parser_verb_in(parser, "with test start stop restart")) {
		parser_decide(parser, effect);
	} else if (parser_verb_in(parser, "run")) {
		parser_decide(parser, DOES_SCRIPT);
		if (!parser_program(parser))
			parser_decide(parser, DOES_INFO);
	} else {
		if (parser_verb_in(parser, "patch"))
			parser->shorts = "d=edit-dir";
		parser_finish(parser, effect);
	}

	if (parser_verb_in(parser, "audit") && cmdline_has(cmdline, "fix fi"))
		parser_decide(parser, DOES_INSTALL);
	if (parser_verb_in(parser, "add") && cmdline_has(cmdline, "config") &&
	    !cmdline_has(cmdline, "global"))
		parser_decide(parser, DOES_SET_UP);
	/* A project's runtime is one of its dependencies, and is added like any other. */
	if (parser_verb_in(parser, "runtime") && cmdline->operands.len &&
	    !cmdline_has(cmdline, "global"))
		parser_decide(parser, DOES_INSTALL);
}

/* "--config.NAME=VALUE" sets NAME. */
static void unwrap_settings(struct cmdline *cmdline)
{
	strv_each(option, &cmdline->options) {
		const char *setting = str_after(option, "config.");

		if (setting)
			memmove(option, setting, strlen(setting) + 1);
	}
}

void pnpm_classify(struct parser *parser)
{
	enum effect effect = DOES_EXEC;

	parser->grammar = &grammar;
	if (words_have("pnpx pnx", parser->command))
		parser->cmdline->verb = "dlx";
	else
		effect = read_verb(parser);

	if (parser_verb_in(parser, "exec") || (effect == DOES_UNKNOWN && !parser->cmdline->verb)) {
		parser_own_program(parser);
		return;
	}
	read_command(parser, effect);
	unwrap_settings(parser->cmdline);
	if (cmdline_has(parser->cmdline, "global"))
		parser_make_global(parser);
}
