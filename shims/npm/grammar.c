/* How npm 10 to 12 and npx read their command lines. */
#include "lib/base/str.h"
#include "shims/grammar/runner.h"
#include "shims/grammar/words.h"
#include "shims/npm/npm.h"

static const struct verb verbs[] = {
	{ "install", DOES_ADD, "add i in ins inst insta instal isnt isnta isntal isntall" },
	{ "install-test", DOES_ADD, "it" },
	{ "ci", DOES_INSTALL, "clean-install ic install-clean isntall-clean" },
	{ "install-ci-test", DOES_INSTALL, "cit sit clean-install-test" },
	{ "update", DOES_INSTALL, "u up upgrade udpate" },
	{ "dedupe", DOES_INSTALL, "ddp" },
	{ "uninstall", DOES_INSTALL, "unlink remove rm r un" }, /* Fetches whatever is missing. */
	{ "prune", DOES_INSTALL, "" },
	{ "patch", DOES_INSTALL, "" },
	{ "link", DOES_GLOBAL_ADD, "ln" },
	{ "rebuild", DOES_REBUILD, "rb" },
	{ "edit", DOES_REBUILD, "" },
	{ "exec", DOES_EXEC, "x" },
	{ "explore", DOES_EXEC, "" },
	{ "diff", DOES_RESOLVE, "" }, /* A git spec's prepare script runs. */
	{ "find-dupes", DOES_INSPECT, "" },

	{ "audit", DOES_INFO, "" },
	{ "audit fix", DOES_INSTALL, "" },
	{ "cache", DOES_CONFIG, "" },
	{ "cache add", DOES_RESOLVE, "" },
	{ "init", DOES_CONFIG, "create innit" },
	{ "pack", DOES_SCRIPT, "" },
	{ "publish", DOES_ACCOUNT, "" },
	{ "stage", DOES_ACCOUNT, "" },
	{ "stage publish", DOES_ACCOUNT, "" },

	{ "run", DOES_SCRIPT, "run-script rum urn" },
	{ "test", DOES_SCRIPT, "t tst" },
	{ "start", DOES_SCRIPT, "" },
	{ "stop", DOES_SCRIPT, "" },
	{ "restart", DOES_SCRIPT, "" },

	{ "approve-scripts", DOES_CONFIG, "" },
	{ "config", DOES_CONFIG, "c get set" },
	{ "deny-scripts", DOES_CONFIG, "" },
	{ "install-scripts", DOES_CONFIG, "" },
	{ "pkg", DOES_CONFIG, "" },
	{ "shrinkwrap", DOES_CONFIG, "" },
	{ "version", DOES_CONFIG, "verison" },

	{ "access", DOES_ACCOUNT, "" },
	{ "deprecate", DOES_ACCOUNT, "undeprecate" },
	{ "dist-tag", DOES_ACCOUNT, "dist-tags" },
	{ "hook", DOES_ACCOUNT, "" },
	{ "login", DOES_ACCOUNT, "adduser add-user" },
	{ "logout", DOES_ACCOUNT, "" },
	{ "org", DOES_ACCOUNT, "ogr" },
	{ "owner", DOES_ACCOUNT, "author" },
	{ "profile", DOES_ACCOUNT, "" },
	{ "star", DOES_ACCOUNT, "stars unstar" },
	{ "team", DOES_ACCOUNT, "" },
	{ "token", DOES_ACCOUNT, "" },
	{ "trust", DOES_ACCOUNT, "" },
	{ "unpublish", DOES_ACCOUNT, "" },
	{ "whoami", DOES_ACCOUNT, "" },

	{ "bugs", DOES_INFO, "issues" },
	{ "completion", DOES_INFO, "" },
	{ "docs", DOES_INFO, "home" },
	{ "doctor", DOES_INFO, "" },
	{ "explain", DOES_INFO, "why" },
	{ "fund", DOES_INFO, "" },
	{ "help", DOES_INFO, "hlep help-search" },
	{ "ls", DOES_INFO, "list ll la" },
	{ "outdated", DOES_INFO, "" },
	{ "ping", DOES_INFO, "" },
	{ "prefix", DOES_INFO, "" },
	{ "query", DOES_INFO, "" },
	{ "repo", DOES_INFO, "" },
	{ "root", DOES_INFO, "" },
	{ "sbom", DOES_INFO, "" },
	{ "search", DOES_INFO, "find s se" },
	{ "view", DOES_INFO, "info show v" },
};

static const struct grammar grammar = {
	.dialect = DIALECT_NOPT,
	.switches = "all allow-same-version allow-scripts-pending allow-scripts-pin "
		    "allow-unused-patches audit bin-links bypass-2fa color commit-hooks "
		    "dangerously-allow-all-scripts description dev diff-ignore-all-space "
		    "diff-name-only diff-no-prefix diff-text dry-run engine-strict expect-results "
		    "force foreground-scripts format-package-lock fund git-tag-version global "
		    "global-style if-present ignore-existing ignore-extension "
		    "ignore-patch-failures ignore-scripts include-attestations include-staged "
		    "include-workspace-root init-private install-links json keep-edit-dir "
		    "legacy-bundling legacy-peer-deps link long offline "
		    "omit-lockfile-registry-resolved optional package-lock package-lock-only "
		    "packages-all parseable prefer-dedupe prefer-offline prefer-online production "
		    "progress provenance read-only rebuild-bundle save save-bundle save-dev "
		    "save-exact save-optional save-peer save-prod shrinkwrap sign-git-commit "
		    "sign-git-tag strict-allow-scripts strict-npmrc strict-peer-deps strict-ssl "
		    "timing unicode update-notifier usage version versions workspaces "
		    "workspaces-update yes",
	.valued = "_auth access also audit-level auth-type before ca cache cache-max cache-min "
		  "cafile call cert cidr cpu depth diff diff-dst-prefix diff-src-prefix "
		  "diff-unified editor expect-result-count fetch-retries fetch-retry-factor "
		  "fetch-retry-maxtimeout fetch-retry-mintimeout fetch-timeout git globalconfig "
		  "heading https-proxy include init-author-email init-author-name init-author-url "
		  "init-license init-module init-version init.author.email init.author.name "
		  "init.author.url init.license init.module init.version install-strategy key libc "
		  "local-address location lockfile-version loglevel logs-dir logs-max maxsockets "
		  "message node-options noproxy omit only os otp pack-destination package prefix "
		  "preid provenance-file registry replace-registry-host save-prefix sbom-format "
		  "sbom-type scope script-shell searchexclude searchlimit searchopts "
		  "searchstaleness shell tag tag-version-prefix umask user-agent userconfig viewer "
		  "which workspace",
	.optional = "allow-directory allow-file allow-git allow-remote allow-scripts browser "
		    "edit-dir expires extension-file global-ignore-file init-type min-release-age "
		    "min-release-age-exclude name node-gyp orgs orgs-permission packages "
		    "packages-and-scopes-permission password patches-dir proxy scopes to "
		    "token-description",
	.shorts =
		"a=all B=save-bundle c=call C=prefix d=loglevel=info dd=loglevel=verbose "
		"ddd=loglevel=silly D=save-dev desc=description E=save-exact enjoy-by=before f=force "
		"g=global h=usage H=usage ?=usage help=usage iwr=include-workspace-root l=long "
		"L=location local=no-global m=message n=no-yes no=no-yes O=save-optional p=parseable P=save-prod "
		"porcelain=parseable q=loglevel=warn quiet=loglevel=warn readonly=read-only "
		"reg=registry s=loglevel=silent S=save silent=loglevel=silent v=version "
		"verbose=loglevel=verbose w=workspace ws=workspaces y=yes",
	.dirs = "prefix",
	.complete = true,
	GRAMMAR_VERBS(verbs),
	.verb_prefixes = true,
};

/* The flags that leave a runner's package what its name says. */
#define HARMLESS                                                                                   \
	"yes install loglevel color progress offline prefer-offline prefer-online fund audit "     \
	"update-notifier ignore-scripts ignore-existing legacy-peer-deps"

/* npm reads "user/repo" as a repository on GitHub, even where such a folder exists. */
static bool is_git_spec(const char *spec)
{
	if (str_ends(spec, ".tgz") || str_ends(spec, ".tar.gz") || str_ends(spec, ".tar"))
		return strchr(spec, '#') || strstr(spec, "git+");
	if (*spec == '.' || *spec == '/' || *spec == '~' || str_starts(spec, "file:") ||
	    runner_npm_name(spec))
		return false;
	if (strpbrk(spec, ":#"))
		return true;
	if (*spec == '@' && strchr(spec, '/'))
		spec = strchr(spec, '/') + 1;
	return strchr(spec, '/') && strchr(spec, '/') == strrchr(spec, '/') && !str_ends(spec, "/");
}

/* Whether npm downloads a repository or an archive to read @spec's manifest. */
static bool is_remote_spec(const char *spec)
{
	return is_git_spec(spec) || strstr(spec, "://");
}

/* These take a package's spec, and for a registry's package read only its metadata. */
static bool asks_about_remote(const struct parser *parser)
{
	const struct strv *operands = &parser->cmdline->operands;

	if (parser_verb_in(parser, "view"))
		return operands->len && is_remote_spec(operands->items[0]);
	if (parser_verb_in(parser, "bugs docs fund owner repo"))
		strv_each(spec, operands)
			if (is_remote_spec(spec))
				return true;
	return false;
}

static void read_publish(struct parser *parser)
{
	const char *spec = parser_flags(parser);

	if (spec && is_git_spec(spec))
		parser->cmdline->refusal =
			"publishing a git repository runs its prepare script with your credentials: "
			"run `npm pack` on it and publish the archive (for a folder, write ./FOLDER)";
	else if (spec && (is_remote_spec(spec) || runner_npm_name(spec)))
		parser->cmdline->refusal =
			"npm would download this package, unchecked, and publish that: "
			"run `npm pack` on it and publish the archive (for a folder, write ./FOLDER)";
	parser_finish(parser, DOES_ACCOUNT);
}

static void read_pack(struct parser *parser)
{
	while (str_eq(parser_flags(parser), "."))
		parser_take(parser);
	parser_finish(parser, parser_peek(parser) ? DOES_RESOLVE : DOES_SCRIPT);
}

static void read_command(struct parser *parser, enum effect effect)
{
	if (parser_verb_in(parser, "exec")) {
		parser_decide(parser, DOES_EXEC);
		parser_program(parser);
		parser_finish(parser,
			      DOES_EXEC); /* Unlike npx's, its flags go on after the program. */
		runner_read(parser, HARMLESS);
		parser->cmdline->prefers_local = true;
	} else if (parser_verb_in(parser, "init") && parser_flags(parser)) {
		runner_read_initializer(parser);
		parser_finish(parser, DOES_CREATE);
	} else if (parser_verb_in(parser, "pack")) {
		read_pack(parser);
	} else if (str_ends(parser->cmdline->verb, "publish") &&
		   !parser_verb_in(parser, "unpublish")) {
		read_publish(parser);
	} else {
		parser_finish(parser, effect);
		if (parser_verb_in(parser, "run version") && !parser->cmdline->operands.len)
			parser_decide(parser, DOES_INFO);
		if (asks_about_remote(parser))
			parser_decide(parser, DOES_INSPECT);
	}
}

/* npx stops reading flags at its program, unless it took that for the value of the flag before. */
static void read_npx(struct parser *parser)
{
	struct cmdline *cmdline = parser->cmdline;
	const char *flag;
	const char *name;

	parser->shorts = "p=package n=node-arg";
	cmdline->verb = "exec";
	cmdline->prefers_local = true;
	parser_decide(parser, DOES_EXEC);
	parser_program(parser);
	flag = cmdline->program_at ? parser->argv[cmdline->program_at - 1] : "";
	name = flag + strspn(flag, "-");
	if (name != flag && !strchr(name, '=') && !words_have(grammar.switches, name) &&
	    !words_have("y q s quiet silent no-install", name))
		parser_flags(parser);
	runner_read(parser, HARMLESS);
}

void npm_classify(struct parser *parser)
{
	const struct cmdline *cmdline = parser->cmdline;

	parser->grammar = &grammar;
	if (str_eq(parser->command, "npx")) {
		read_npx(parser);
		return;
	}
	read_command(parser, parser_verb(parser));
	if (cmdline_has(cmdline, "global") || str_eq(cmdline_option(cmdline, "location"), "global"))
		parser_make_global(parser);
}
