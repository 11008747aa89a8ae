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
static bool asks_about_remote(const struct scan *scan)
{
	const struct strv *operands = &scan->verdict->operands;

	if (scan_verb_in(scan, "view"))
		return operands->len && is_remote_spec(operands->items[0]);
	if (scan_verb_in(scan, "bugs docs fund owner repo"))
		strv_each(spec, operands)
			if (is_remote_spec(spec))
				return true;
	return false;
}

static void read_publish(struct scan *scan)
{
	const char *spec = scan_flags(scan);

	if (spec && is_git_spec(spec))
		scan->verdict->refusal =
			"publishing a git repository runs its prepare script with your credentials: "
			"run `npm pack` on it and publish the archive (for a folder, write ./FOLDER)";
	else if (spec && (is_remote_spec(spec) || runner_npm_name(spec)))
		scan->verdict->refusal =
			"npm would download this package, unchecked, and publish that: "
			"run `npm pack` on it and publish the archive (for a folder, write ./FOLDER)";
	scan_finish(scan, DOES_ACCOUNT);
}

static void read_pack(struct scan *scan)
{
	while (str_eq(scan_flags(scan), "."))
		scan_take(scan);
	scan_finish(scan, scan_peek(scan) ? DOES_RESOLVE : DOES_SCRIPT);
}

static void read_command(struct scan *scan, enum effect effect)
{
	if (scan_verb_in(scan, "exec")) {
		scan_decide(scan, DOES_EXEC);
		scan_program(scan);
		scan_finish(scan, DOES_EXEC); /* Unlike npx's, its flags go on after the program. */
		runner_read(scan, HARMLESS);
		scan->verdict->prefers_local = true;
	} else if (scan_verb_in(scan, "init") && scan_flags(scan)) {
		runner_read_initializer(scan);
		scan_finish(scan, DOES_CREATE);
	} else if (scan_verb_in(scan, "pack")) {
		read_pack(scan);
	} else if (str_ends(scan->verdict->verb, "publish") && !scan_verb_in(scan, "unpublish")) {
		read_publish(scan);
	} else {
		scan_finish(scan, effect);
		if (scan_verb_in(scan, "run version") && !scan->verdict->operands.len)
			scan_decide(scan, DOES_INFO);
		if (asks_about_remote(scan))
			scan_decide(scan, DOES_INSPECT);
	}
}

/* npx stops reading flags at its program, unless it took that for the value of the flag before. */
static void read_npx(struct scan *scan)
{
	struct verdict *verdict = scan->verdict;
	const char *flag;
	const char *name;

	scan->shorts = "p=package n=node-arg";
	verdict->verb = "exec";
	verdict->prefers_local = true;
	scan_decide(scan, DOES_EXEC);
	scan_program(scan);
	flag = verdict->program_at ? scan->argv[verdict->program_at - 1] : "";
	name = flag + strspn(flag, "-");
	if (name != flag && !strchr(name, '=') && !words_have(grammar.switches, name) &&
	    !words_have("y q s quiet silent no-install", name))
		scan_flags(scan);
	runner_read(scan, HARMLESS);
}

void npm_classify(struct scan *scan)
{
	const struct verdict *verdict = scan->verdict;

	scan->grammar = &grammar;
	if (str_eq(scan->command, "npx")) {
		read_npx(scan);
		return;
	}
	read_command(scan, scan_verb(scan));
	if (verdict_has(verdict, "global") || str_eq(verdict_option(verdict, "location"), "global"))
		scan_make_global(scan);
}
