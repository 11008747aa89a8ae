/* How uv and uvx read their command lines. */
#include "lib/base/str.h"
#include "shims/grammar/runner.h"
#include "shims/uv/uv.h"

static const struct verb verbs[] = {
	{ "add", DOES_ADD, "" },
	{ "sync", DOES_INSTALL, "" },
	{ "remove", DOES_INSTALL, "" },
	{ "upgrade", DOES_INSTALL, "" },
	{ "build", DOES_INSTALL, "" },
	{ "lock", DOES_RESOLVE, "" },
	{ "export", DOES_RESOLVE, "" },
	{ "tree", DOES_RESOLVE, "" },
	{ "audit", DOES_RESOLVE, "" },
	{ "format", DOES_EXEC, "" },
	{ "check", DOES_EXEC, "" },

	{ "pip", DOES_GROUP, "" },
	{ "pip install", DOES_ADD, "" },
	{ "pip sync", DOES_INSTALL, "" },
	{ "pip compile", DOES_RESOLVE, "" },
	{ "pip uninstall", DOES_CONFIG, "" },
	{ "pip list", DOES_INFO, "ls" },
	{ "pip freeze", DOES_INFO, "" },
	{ "pip show", DOES_INFO, "" },
	{ "pip tree", DOES_INFO, "" },
	{ "pip check", DOES_INFO, "" },
	{ "pip debug", DOES_INFO, "" },
	{ "pip help", DOES_INFO, "" },
	{ "tool", DOES_GROUP, "" },
	{ "tool run", DOES_EXEC, "uvx" },
	{ "tool install", DOES_GLOBAL_ADD, "" },
	{ "tool upgrade", DOES_GLOBAL, "update" },
	{ "tool uninstall", DOES_CONFIG, "" },
	{ "tool update-shell", DOES_CONFIG, "ensurepath" },
	{ "tool list", DOES_GLOBAL, "ls" }, /* It starts each tool's Python. */
	{ "tool audit", DOES_INFO, "" },
	{ "tool dir", DOES_INFO, "help" },
	{ "workspace", DOES_GROUP, "" },
	{ "workspace metadata", DOES_RESOLVE, "" },
	{ "workspace list", DOES_INFO, "dir help" },
	{ "run", DOES_SCRIPT, "" },
	{ "venv", DOES_TOOLCHAIN, "v virtualenv" },
	{ "version", DOES_INFO, "" },

	{ "build-backend", DOES_SCRIPT, "" },
	{ "python", DOES_TOOLCHAIN, "" },
	{ "python list", DOES_INFO, "ls" },
	{ "python find", DOES_INFO, "" },
	{ "python dir", DOES_INFO, "" },
	{ "python pin", DOES_TOOLCHAIN, "" },
	{ "self", DOES_TOOLCHAIN, "" },
	{ "self version", DOES_INFO, "" },
	{ "init", DOES_CONFIG, "" },
	{ "clean", DOES_CONFIG, "" },
	{ "cache", DOES_CONFIG, "" },
	{ "cache dir", DOES_INFO, "size" },
	{ "auth", DOES_ACCOUNT, "" },
	{ "publish", DOES_ACCOUNT, "" },
	{ "generate-shell-completion", DOES_INFO, "" },
	{ "help", DOES_INFO, "" },
};

static const struct grammar grammar = {
	.switches = "active all-extras all-groups all-packages allow-python-downloads binary build "
		    "build-isolation compile-bytecode dev editable exact force frozen gui-script "
		    "help inexact isolated locked managed-python module native-tls no-active "
		    "no-binary no-build no-build-isolation no-cache no-color no-config "
		    "no-default-groups no-dev no-editable no-env-file no-index no-managed-python "
		    "no-progress no-project no-python-downloads no-sources no-sync offline "
		    "only-dev pre preview quiet refresh reinstall script short system system-certs "
		    "upgrade verbose version",
	.valued = "allow-insecure-host annotation-style author-from bounds branch build-backend "
		  "build-constraints bump cache-dir cert color config-file config-setting "
		  "config-settings-package constraint constraints custom-compile-command "
		  "default-index depth description directory env-file exclude exclude-newer "
		  "exclude-newer-package excludes extra extra-index-url find-links fork-strategy "
		  "format from group ignore ignore-until-fixed index index-strategy index-url "
		  "keyring-provider link-mode marker name no-binary-package "
		  "no-build-isolation-package no-build-package no-editable-package "
		  "no-emit-package no-extra no-group no-install-package no-sources-package "
		  "only-binary only-group optional out-dir output-file output-format overrides "
		  "package prefix prerelease prerelease-package preview-features project prompt "
		  "prune python python-downloads-json-url python-platform python-preference "
		  "python-version refresh-package reinstall-package requirement requirements "
		  "resolution rev service-format service-url tag target torch-backend ty-version "
		  "upgrade-group upgrade-package vcs with with-editable with-executables-from "
		  "with-requirements",
	.shorts = "b=build-constraints c=constraints C=config-setting e=editable f=find-links "
		  "h=help i=index-url m=module n=no-cache o=output-file p=python P=upgrade-package "
		  "q=quiet r=requirements s=script t=target U=upgrade v=verbose V=version w=with",
	.dirs = "directory project",
	GRAMMAR_VERBS(verbs),
};

/* The letters that mean something else to one verb. */
static const struct {
	char verb[8];
	char shorts[16];
} own_shorts[] = {
	{ "add", "m=marker" },
	{ "build", "o=out-dir" },
	{ "tree", "d=depth" },
	{ "venv", "c=clear" },
};

const char *uv_setting(const struct cmdline *cmdline, const char *option, const char *variable)
{
	const char *value = cmdline_option(cmdline, option) ?: getenv(variable);

	return value && *value ? value : NULL;
}

bool uv_wants_system(const struct cmdline *cmdline)
{
	bool wants = false;

	strv_each(option, &cmdline->options)
		if (str_matches(option, WORDS("system=*", "no-system=*")))
			wants = str_eq(option, "system=true");
	return wants;
}

#define HARMLESS                                                                                   \
	"quiet verbose color no-progress offline isolated refresh no-cache native-tls system-certs"

static void read_tool_run(struct parser *parser)
{
	struct cmdline *cmdline = parser->cmdline;
	const char *python;

	parser_decide(parser, DOES_EXEC);
	parser_flags(parser);
	/* A version number names an interpreter of the system's; a path could name anything. */
	python = cmdline_option(cmdline, "python");
	runner_read_as(parser,
		       python && !python[strspn(python, "0123456789.")] ? HARMLESS " python"
									: HARMLESS,
		       "from", runner_pypi_name);
	if (str_eq(cmdline->tool, "python")) {
		parser->unsure = true;
		strv_clear(&cmdline->packages);
	}
}

static void read_run(struct parser *parser)
{
	struct cmdline *cmdline = parser->cmdline;
	const char *program;

	parser_own_program(parser);
	if (parser->effect != DOES_SCRIPT)
		return;
	/* A script from a URL or from stdin may name dependencies, and cannot be looked at first.
	 */
	program = cmdline->operands.len ? cmdline->operands.items[0] : NULL;
	if (cmdline_option(cmdline, "with") || cmdline_option(cmdline, "with-editable") ||
	    cmdline_option(cmdline, "with-requirements") || str_eq(program, "-") ||
	    str_starts(program, "http://") || str_starts(program, "https://") ||
	    (cmdline_has(cmdline, "isolated") && !cmdline_has(cmdline, "no-project")))
		parser_decide(parser, DOES_EXEC);
}

/* The verbs whose flags or operands change what they do. */
static void refine(struct parser *parser)
{
	const struct cmdline *cmdline = parser->cmdline;

	if (parser_verb_in(parser, "venv") && cmdline_has(cmdline, "seed"))
		parser_decide(parser, DOES_INSTALL);
	if (parser_verb_in(parser, "version") &&
	    (cmdline->operands.len || cmdline_has(cmdline, "bump")))
		parser_decide(parser, DOES_INSTALL);
	if ((parser_verb_in(parser, "tree export audit") ||
	     str_eq(cmdline->verb, "workspace metadata")) &&
	    cmdline_has(cmdline, "frozen") && !cmdline_has(cmdline, "no-frozen sync") &&
	    !parser->unsure)
		parser_decide(parser, DOES_INFO);
	if (str_starts(cmdline->verb, "pip ") && uv_wants_system(cmdline))
		parser_make_global(parser);
}

void uv_classify(struct parser *parser)
{
	struct cmdline *cmdline = parser->cmdline;
	enum effect effect = DOES_EXEC;

	parser->grammar = &grammar;
	if (str_eq(parser->command, "uv"))
		effect = parser_verb(parser);
	else
		cmdline->verb = "tool run";

	if (str_eq(cmdline->verb, "tool run")) {
		read_tool_run(parser);
	} else if (parser_verb_in(parser, "run")) {
		read_run(parser);
	} else {
		if (!parser_verb_in(parser, "init"))
			parser->valued = "script";
		array_each(row, own_shorts, ARRAY_LEN(own_shorts))
			if (str_eq(cmdline->verb, row->verb))
				parser->shorts = row->shorts;
		parser_finish(parser, effect);
		refine(parser);
	}
	if (parser->effect < DOES_SCRIPT && parser->grammar == &grammar)
		runner_add_packages(cmdline, "with");
}
