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

static bool asks_for_auto_install(const struct verdict *verdict)
{
	strv_each(option, &verdict->options)
		if (str_starts(option, "i=") ||
		    (str_starts(option, "install=") && !str_eq(option, "install=disable")))
			return true;
	return false;
}

static void read_command(struct scan *scan, enum effect effect)
{
	struct verdict *verdict = scan->verdict;

	if (scan_verb_in(scan, "x")) {
		scan->shorts = "p=package";
		runner_read(scan, "bun silent verbose no-install ignore-scripts");
		verdict->prefers_local = true;
	} else if (scan_verb_in(scan, "create")) {
		runner_read_initializer(scan);
	} else if (scan_verb_in(scan, "run") || (!verdict->verb && scan_peek(scan))) {
		scan_own_program(scan);
	} else if (!verdict->verb) {
		scan_decide(scan, verdict_has(verdict, "eval print") ? DOES_SCRIPT : DOES_INFO);
	} else {
		if (effect != DOES_SCRIPT)
			scan->shorts = INSTALLER_SHORTS;
		scan_finish(scan, effect);
		if ((scan_verb_in(scan, "info") || str_eq(verdict->verb, "pm view")) &&
		    str_matches(strv_words(&verdict->operands)[0], WORDS("*://*")))
			scan_decide(scan, DOES_INSPECT);
		if (verdict_has(verdict, "global") ||
		    (scan_verb_in(scan, "link unlink") && !verdict->operands.len))
			scan_make_global(scan);
	}
}

void bun_classify(struct scan *scan)
{
	scan->grammar = &grammar;
	if (str_eq(scan->command, "bunx")) {
		scan->verdict->verb = "x";
		read_command(scan, DOES_EXEC);
		return;
	}
	read_command(scan, scan_verb(scan));
	if ((scan->effect == DOES_SCRIPT || !scan->verdict->verb) && scan->effect >= DOES_SCRIPT &&
	    asks_for_auto_install(scan->verdict))
		scan_decide(scan, DOES_EXEC);
}
