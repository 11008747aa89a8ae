/* What keeps a direct npm command from installing. */
#include "shims/direct.h"
#include "lib/base/str.h"
#include "shims/config/setting.h"
#include "shims/grammar/runner.h"
#include "shims/grammar/words.h"
#include "shims/npm/npm.h"

static bool works_on_members(const struct job *job)
{
	autofree char *nearest = direct_nearest(job->project.cwd, "package.json");

	return cmdline_has(&job->cmdline, "workspace workspaces") ||
	       (job->project.root && nearest && strlen(nearest) > strlen(job->project.root));
}

/* These two end with an install, to bring the lockfile up to date. It is run by itself. */
static void split_off_install(const struct job *job, struct direct_plan *plan)
{
	const struct cmdline *cmdline = &job->cmdline;

	if (cmdline_has(cmdline, "workspaces-update")) {
		plan->contain = "--workspaces-update installs";
		return;
	}
	strv_add(&plan->env, "npm_config_workspaces_update=false");
	if (cmdline_option(cmdline, "workspaces-update") || cmdline_has(cmdline, "usage") ||
	    str_eq(getenv("npm_config_workspaces_update"), "false") || !works_on_members(job))
		return;
	direct_command(job, &plan->after);
	strv_add_all(&plan->after,
		     WORDS("install", "--no-audit", "--no-fund", "--prefix", job->project.root));
	if (cmdline_has(cmdline, "ignore-scripts"))
		strv_add(&plan->after, "--ignore-scripts");
}

/* npm 12 loads the project's extension whenever it reads node_modules. */
#define READ_TREE "ls explain query outdated sbom fund approve-scripts deny-scripts install-scripts"
#define READ_TREE_OUTSIDE "audit completion" /* These need a host or the shell. */

static bool has_extension(const struct job *job)
{
	autoclear(manager_setting) chosen = setting_find(job, "extensionfile", SETTING_ALL);
	autofree char *common = direct_nearest(job->project.cwd, ".npm-extension.cjs");
	autofree char *module = direct_nearest(job->project.cwd, ".npm-extension.mjs");

	return chosen.value || common || module;
}

static void hold_extension(const struct job *job, struct direct_plan *plan)
{
	const struct cmdline *cmdline = &job->cmdline;
	unsigned major;

	if (!words_have(READ_TREE " " READ_TREE_OUTSIDE, cmdline->verb) || !has_extension(job) ||
	    ((major = direct_major_version(job)) && major < 12))
		return;
	if (words_have(READ_TREE, cmdline->verb) && !direct_is_global(job))
		plan->contain = "npm runs the project's extension to read node_modules";
	else
		strv_add(&plan->env, "npm_config_ignore_extension=true");
}

static bool audit_resolves(const struct job *job)
{
	autoclear(manager_setting) lock = setting_find(job, "packagelock shrinkwrap", SETTING_ALL);

	return !str_eq(strv_words(&job->cmdline.operands)[0], "signatures") &&
	       (str_eq(cmdline_option(&job->cmdline, "package-lock"), "false") ||
		(lock.value && !str_eq(lock.value, "true")));
}

/* With no operand npm reads the project's name as a spec, which may then be a repository's. */
static bool name_is_spec(const struct job *job)
{
	autojson cJSON *manifest = direct_manifest(job);
	const char *name = json_string(manifest, "name");

	return name && strpbrk(name, ":/") && !runner_npm_name(name);
}

static void hold_query(const struct job *job, struct direct_plan *plan)
{
	const char *verb = job->cmdline.verb;

	hold_extension(job, plan);
	if (str_eq(verb, "audit") && audit_resolves(job))
		plan->contain =
			"with the lockfile switched off, npm resolves the dependencies anew";
	if (words_have("view owner", verb) && name_is_spec(job))
		plan->contain = "npm would take the project's name for a package to download";
}

void npm_direct(const struct job *job, struct direct_plan *plan)
{
	const struct cmdline *cmdline = &job->cmdline;

	if (!cmdline->direct)
		direct_insert_flag(job, plan, "--yes=false");
	else if (cmdline->class == CLASS_CONFIG && str_in(cmdline->verb, WORDS("version", "init")))
		split_off_install(job, plan);
	else if (cmdline->class != CLASS_SCRIPT && cmdline->verb)
		hold_query(job, plan);
	direct_hold_dependency(job, plan);
	direct_hold_corepack(job, plan);
}
