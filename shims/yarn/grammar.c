/* How Yarn 1 and Yarn 2 to 4 read their command lines, as one grammar: a shim cannot tell which. */
#include "lib/base/mem.h"
#include "lib/base/str.h"
#include "shims/grammar/runner.h"
#include "shims/grammar/words.h"
#include "shims/yarn/yarn.h"

static const struct verb verbs[] = {
	{ "install", DOES_INSTALL, "" },
	{ "add", DOES_ADD, "" },
	{ "remove", DOES_INSTALL, "" },
	{ "upgrade", DOES_INSTALL, "up" },
	{ "upgrade-interactive", DOES_INSTALL, "upgradeInteractive" },
	{ "search", DOES_INSTALL, "" }, /* A picker that ends in "add". */
	{ "dedupe", DOES_INSTALL, "" },
	{ "unplug", DOES_INSTALL, "" },
	{ "link", DOES_INSTALL, "" },
	{ "unlink", DOES_INSTALL, "" },
	{ "patch-commit", DOES_INSTALL, "" },
	{ "patch", DOES_RESOLVE, "" },
	{ "import", DOES_RESOLVE, "" },
	{ "rebuild", DOES_REBUILD, "" },
	{ "dlx", DOES_EXEC, "" },
	{ "create", DOES_CREATE, "" },

	{ "global", DOES_GROUP, "" },
	{ "global add", DOES_GLOBAL_ADD, "" },
	{ "global remove", DOES_GLOBAL, "" },
	{ "global upgrade", DOES_GLOBAL, "upgrade-interactive upgradeInteractive" },
	{ "global list", DOES_GLOBAL, "ls" }, /* It fetches, and so prepares git packages. */
	{ "global bin", DOES_INFO, "dir" },
	{ "init", DOES_CONFIG, "" },
	{ "npm", DOES_GROUP, "" },
	{ "npm audit", DOES_INFO, "" },
	{ "npm info", DOES_INFO, "" },
	{ "npm login", DOES_ACCOUNT, "" },
	{ "npm logout", DOES_ACCOUNT, "" },
	{ "npm publish", DOES_ACCOUNT, "" },
	{ "npm stage", DOES_ACCOUNT, "" },
	{ "npm tag", DOES_ACCOUNT, "" },
	{ "npm whoami", DOES_ACCOUNT, "" },
	{ "pack", DOES_SCRIPT, "" },
	{ "plugin", DOES_GROUP, "" },
	{ "plugin import", DOES_SET_UP, "" },
	{ "plugin list", DOES_INFO, "runtime check" },
	{ "plugin remove", DOES_CONFIG, "" },
	{ "policies", DOES_GROUP, "" },
	{ "policies set-version", DOES_SET_UP, "setVersion" },
	{ "set", DOES_GROUP, "" },
	{ "set resolution", DOES_INSTALL, "" },
	{ "set version", DOES_SET_UP, "" },
	{ "workspace", DOES_INFO, "" },
	{ "workspaces", DOES_GROUP, "" },
	{ "workspaces focus", DOES_INSTALL, "" },
	{ "workspaces foreach", DOES_INFO, "" },
	{ "workspaces list", DOES_INFO, "info" },
	{ "workspaces run", DOES_SCRIPT, "" },

	{ "run", DOES_SCRIPT, "" },
	{ "exec", DOES_SCRIPT, "" },
	{ "node", DOES_SCRIPT, "" },
	{ "constraints", DOES_SCRIPT, "" },

	{ "autoclean", DOES_CONFIG, "" },
	{ "cache", DOES_CONFIG, "" },
	{ "config", DOES_CONFIG, "" },
	{ "stage", DOES_CONFIG, "" },
	{ "version", DOES_CONFIG, "" },

	{ "access", DOES_ACCOUNT, "" },
	{ "login", DOES_ACCOUNT, "" },
	{ "logout", DOES_ACCOUNT, "" },
	{ "owner", DOES_ACCOUNT, "" },
	{ "publish", DOES_ACCOUNT, "" },
	{ "tag", DOES_ACCOUNT, "" },
	{ "team", DOES_ACCOUNT, "" },

	{ "audit", DOES_INFO, "" },
	{ "bin", DOES_INFO, "" },
	{ "check", DOES_INFO, "" },
	{ "explain", DOES_INFO, "" },
	{ "generate-lock-entry", DOES_INFO, "generateLockEntry" },
	{ "help", DOES_INFO, "" },
	{ "info", DOES_INFO, "" },
	{ "licenses", DOES_INFO, "" },
	{ "list", DOES_INFO, "" },
	{ "outdated", DOES_INFO, "" },
	{ "versions", DOES_INFO, "" },
	{ "why", DOES_INFO, "" },
};

static const struct grammar grammar = {
	.switches = "all binaries-only check-cache check-files check-resolutions dev disable-pnp "
		    "dry-run enable-pnp exact flat focus force frozen-lockfile har help "
		    "ignore-engines ignore-optional ignore-platform ignore-scripts "
		    "ignore-workspace-root-check immutable immutable-cache inline-builds inspect "
		    "inspect-brk install interlaced json link-duplicates no-bin-links "
		    "no-default-rc no-lockfile no-node-version-check no-private no-progress "
		    "non-interactive offline parallel pnp prefer-offline private pure-lockfile "
		    "quiet recursive refresh-lockfile silent since skip-integrity-check "
		    "strict-semver top-level topological topological-dev update-checksums verbose "
		    "version workspace worktree yes 2",
	/* Yarn 1 gives the next word even to those whose value is optional, as --production's is.
	 */
	.valued = "cache-folder cwd emoji exclude from global-folder https-proxy include jobs "
		  "link-folder modules-folder mutex network-concurrency network-timeout otp "
		  "package preferred-cache-folder prod production proxy registry require "
		  "scripts-prepend-node-path use-yarnrc",
	.optional = "filename mode name out prefix",
	.shorts = "B=binaries-only D=dev E=exact h=help o=out s=silent T=top-level v=version "
		  "W=ignore-workspace-root-check",
	.dirs = "cwd",
	GRAMMAR_VERBS(verbs),
};

#define FOREACH_SHORTS                                                                             \
	"A=all i=interlaced j=jobs n=dry-run p=parallel R=recursive t=topological v=verbose "      \
	"W=worktree"

/* Yarn 2+ moves to a first word that looks like a path, and reads the rest from there. */
static bool is_folder(const char *word)
{
	return word &&
	       (words_have(". ..", word) || (strpbrk(word, "/\\") && !runner_npm_name(word)));
}

static bool asks_only_about_yarn(struct parser *parser)
{
	const char *word = parser_peek(parser);

	if (!word || !words_have("-v --version -h --help", word))
		return false;
	parser_take(parser);
	if (!parser_peek(parser))
		return true;
	parser_push(parser, word);
	return false;
}

/* Take a word or two that run the rest of the line in another folder. False, for any other verb. */
static bool read_wrapper(struct parser *parser, enum effect *effect)
{
	struct cmdline *cmdline = parser->cmdline;
	const char *word = parser_flags(parser);

	cmdline->verb = NULL;
	parser->shorts = NULL;
	if (!word || !*word || parser->flags_ended) {
		cmdline->verb = "install";
		*effect = DOES_INSTALL;
		return false;
	}
	if (is_folder(word)) {
		parser->unsure |= cmdline->dir || cmdline_option(cmdline, "cwd") || *effect;
		free(cmdline->dir);
		cmdline->dir = xstrdup(parser_take(parser));
		return true;
	}
	*effect = parser_verb(parser);
	if (parser_verb_in(parser, "workspace"))
		return parser_word(parser);
	if (!str_eq(cmdline->verb, "workspaces foreach"))
		return false;
	parser->shorts = FOREACH_SHORTS;
	return parser_flags(parser);
}

static void read_init(struct parser *parser)
{
	parser->shorts = "i=install n=name p=private w=workspace y=yes";
	if (parser_flags(parser))
		runner_read_initializer(parser);
	else if (cmdline_has(parser->cmdline, "2 install workspace"))
		parser_decide(parser, DOES_SET_UP);
	else
		parser_decide(parser, DOES_CONFIG);
}

static void read_command(struct parser *parser, enum effect effect)
{
	const struct cmdline *cmdline = parser->cmdline;

	if (!cmdline->verb || parser_verb_in(parser, "run exec")) {
		parser_own_program(parser);
	} else if (parser_verb_in(parser, "dlx")) {
		parser->shorts = "p=package q=quiet";
		runner_read(parser, "quiet");
	} else if (parser_verb_in(parser, "create")) {
		runner_read_initializer(parser);
	} else if (parser_verb_in(parser, "init")) {
		read_init(parser);
	} else if (parser_verb_in(parser, "node") || str_eq(cmdline->verb, "workspaces run")) {
		parser_decide(parser, DOES_SCRIPT);
	} else {
		parser_finish(parser, effect);
		if (parser_verb_in(parser, "pack") && cmdline_has(cmdline, "install-if-needed"))
			parser_decide(parser, DOES_INSTALL);
		if (parser_verb_in(parser, "link unlink") && !cmdline->operands.len &&
		    !cmdline_has(cmdline, "all"))
			parser_make_global(parser);
	}
}

void yarn_classify(struct parser *parser)
{
	enum effect effect = DOES_UNKNOWN;
	const char *first_cwd;
	bool wrapped;

	parser->grammar = &grammar;
	if (asks_only_about_yarn(parser)) {
		parser_decide(parser, DOES_INFO);
		return;
	}
	wrapped = read_wrapper(parser, &effect);
	first_cwd = cmdline_option(parser->cmdline, "cwd");
	for (bool more = wrapped; more;)
		more = read_wrapper(parser, &effect);
	read_command(parser, effect);
	/* Behind a wrapper, --cwd starts from a folder that the words do not tell. */
	parser->unsure |= wrapped && cmdline_option(parser->cmdline, "cwd") != first_cwd;
}
