/* How Bun 1.2 to 1.5 and bunx read their command lines. */
#include "lib/base/str.h"
#include "shims/bun/bun.h"
#include "shims/grammar/runner.h"

static const struct verb verbs[] = {
	{ "install", DOES_ADD, "i" },
	{ "add", DOES_ADD, "a" },
	{ "ci", DOES_INSTALL, "" },
	{ "update", DOES_INSTALL, "up" },
	{ "remove", DOES_INSTALL, "rm r uninstall" },
	{ "dedupe", DOES_INSTALL, "" },
	{ "patch", DOES_INSTALL, "" },
	{ "patch-commit", DOES_INSTALL, "" },
	{ "link", DOES_INSTALL, "" },
	{ "unlink", DOES_INSTALL, "" },
	{ "x", DOES_EXEC, "" },
	{ "create", DOES_CREATE, "c" },
	{ "init", DOES_CREATE, "" }, /* Unlike npm's, it installs. */

	{ "audit", DOES_INFO, "" },
	{ "audit fix", DOES_INSTALL, "" },
	{ "pm", DOES_GROUP, "" },
	{ "pm trust", DOES_REBUILD, "" },
	{ "pm fetch", DOES_RESOLVE, "" },
	{ "pm migrate", DOES_RESOLVE, "" },
	{ "pm scan", DOES_RESOLVE, "" }, /* Installs and runs the project's choice of scanner. */
	{ "pm diff", DOES_INSPECT, "" },
	{ "pm pack", DOES_SCRIPT, "" },
	{ "pm cache", DOES_CONFIG, "" },
	{ "pm pkg", DOES_CONFIG, "" },
	{ "pm version", DOES_CONFIG, "" },
	{ "pm whoami", DOES_ACCOUNT, "" },
	{ "pm bin", DOES_INFO, "" },
	{ "pm hash", DOES_INFO, "hash-print hash-string" },
	{ "pm licenses", DOES_INFO, "" },
	{ "pm ls", DOES_INFO, "list" },
	{ "pm untrusted", DOES_INFO, "default-trusted" },
	{ "pm view", DOES_INFO, "" },
	{ "pm why", DOES_INFO, "" },

	{ "run", DOES_SCRIPT, "" },
	{ "test", DOES_SCRIPT, "" },
	{ "build", DOES_SCRIPT, "" },
	{ "compile", DOES_SCRIPT, "" },
	{ "check", DOES_SCRIPT, "" },
	{ "lint", DOES_SCRIPT, "" },
	{ "fmt", DOES_SCRIPT, "" },
	{ "exec", DOES_SCRIPT, "" },
	{ "repl", DOES_SCRIPT, "" },

	{ "upgrade", DOES_TOOLCHAIN, "" },
	{ "completions", DOES_CONFIG, "" },
	{ "prune", DOES_CONFIG, "" },
	{ "publish", DOES_ACCOUNT, "" },
	{ "whoami", DOES_ACCOUNT, "" },
	{ "help", DOES_INFO, "" },
	{ "info", DOES_INFO, "" },
	{ "list", DOES_INFO, "" },
	{ "outdated", DOES_INFO, "" },
	{ "why", DOES_INFO, "" },
};

static const struct grammar grammar = {
	.switches = "bun check cpu-prof dev dry-run exact expose-gc force frozen-lockfile global "
		    "heap-prof help hot i if-present ignore-scripts inspect inspect-brk "
		    "inspect-wait json latest no-cache no-clear-screen no-env-file no-install "
		    "no-progress no-save no-summary offline parallel prefer-latest prefer-offline "
		    "production quiet recursive revision sequential silent smol trust verbose "
		    "version watch workspaces",
	/* Whether a value is skipped in the search for the command differs by flag and version. */
	.optional =
		"audit-level backend ca cache-dir cafile concurrent-scripts conditions config "
		"cpu cwd define destination elide-lines env-file eval filename filter import install libc linker "
		"loader minimum-release-age network-concurrency omit os package patches-dir "
		"port preload print registry require shell title tsconfig-override",
	.shorts = "b=bun c=config d=define e=eval F=filter g=global h=help l=loader p=print "
		  "r=preload v=version",
	.dirs = "cwd",
	GRAMMAR_VERBS(verbs),
};

#define INSTALLER_SHORTS "d=dev D=dev E=exact f=force p=production r=recursive"

static bool asks_for_auto_install(const struct cmdline *cmdline)
{
	strv_each(option, &cmdline->options)
		if (str_starts(option, "i=") ||
		    (str_starts(option, "install=") && !str_eq(option, "install=disable")))
			return true;
	return false;
}

static void read_command(struct parser *parser, enum effect effect)
{
	struct cmdline *cmdline = parser->cmdline;

	if (parser_verb_in(parser, "x")) {
		parser->shorts = "p=package";
		runner_read(parser, "bun silent verbose no-install ignore-scripts");
		cmdline->prefers_local = true;
	} else if (parser_verb_in(parser, "create")) {
		runner_read_initializer(parser);
	} else if (parser_verb_in(parser, "run") || (!cmdline->verb && parser_peek(parser))) {
		parser_own_program(parser);
	} else if (!cmdline->verb) {
		parser_decide(parser, cmdline_has(cmdline, "eval print") ? DOES_SCRIPT : DOES_INFO);
	} else {
		if (effect != DOES_SCRIPT)
			parser->shorts = INSTALLER_SHORTS;
		parser_finish(parser, effect);
		if ((parser_verb_in(parser, "info") || str_eq(cmdline->verb, "pm view")) &&
		    str_matches(strv_words(&cmdline->operands)[0], WORDS("*://*")))
			parser_decide(parser, DOES_INSPECT);
		if (cmdline_has(cmdline, "global") ||
		    (parser_verb_in(parser, "link unlink") && !cmdline->operands.len))
			parser_make_global(parser);
	}
}

void bun_classify(struct parser *parser)
{
	parser->grammar = &grammar;
	if (str_eq(parser->command, "bunx")) {
		parser->cmdline->verb = "x";
		read_command(parser, DOES_EXEC);
		return;
	}
	read_command(parser, parser_verb(parser));
	if ((parser->effect == DOES_SCRIPT || !parser->cmdline->verb) &&
	    parser->effect >= DOES_SCRIPT && asks_for_auto_install(parser->cmdline))
		parser_decide(parser, DOES_EXEC);
}
