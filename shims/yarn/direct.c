/* What keeps a direct Yarn command, and the yarn in its scripts, from installing. */
#include "shims/direct.h"
#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "shims/grammar/words.h"
#include "shims/node_options.h"
#include "shims/yarn/release.h"
#include "shims/yarn/yarn.h"

#define LOCKFILE_MAX ((size_t)256 << 20)

/* Yarn 2+ ends these with an install. A new project has nothing to install. */
static bool ends_with_install(const struct job *job)
{
	const struct cmdline *cmdline = &job->cmdline;

	return ((str_eq(cmdline->verb, "version") && cmdline->operands.len) ||
		(str_eq(cmdline->verb, "init") && job->project.has_manifest)) &&
	       yarn_is_berry(job);
}

/* To the other kind of Yarn, each of these is the name of a script or a tool. */
#define ONLY_CLASSIC                                                                               \
	"access audit autoclean check generate-lock-entry generateLockEntry global licenses list " \
	"login logout outdated owner policies publish tag team versions"
#define ONLY_BERRY "explain npm plugin set stage"

static bool verb_starts_with(const struct job *job, const char *names)
{
	const char *verb = job->cmdline.verb ?: "";
	autofree char *first = xstrndup(verb, strcspn(verb, " "));

	return words_have(names, first);
}

static bool is_script_here(const struct job *job)
{
	if (verb_starts_with(job, ONLY_CLASSIC))
		return yarn_generation(job) == YARN_BERRY;
	if (!verb_starts_with(job, ONLY_BERRY) || yarn_is_berry(job))
		return false;
	return yarn_generation(job) == YARN_CLASSIC ||
	       direct_has_script(job, direct_typed_verb(job, ONLY_BERRY) ?: "");
}

static bool locks_manifest(const char *lockfile, const char *dir, const struct strv *members)
{
	static const char *const groups[] = { "dependencies", "devDependencies",
					      "optionalDependencies", "resolutions" };
	autojson cJSON *manifest = layout_read(dir, "package.json", json_parse);
	const cJSON *range;

	array_each(group, groups, ARRAY_LEN(groups)) {
		cJSON_ArrayForEach(range, json_get(manifest, *group)) {
			const char *name = range->string ?: "";
			const char *text = cJSON_GetStringValue(range) ?: "";
			autofree char *pattern = xasprintf("%s@%s", path_name(name), text);

			if (!strstr(lockfile, pattern) &&
			    (!strv_has(members, name) || strpbrk(text, ":/")))
				return false;
		}
	}
	return true;
}

/* Yarn 1 resolves what its lockfile lacks, and downloads an archive or a repository to do so. */
static bool lockfile_is_whole(const struct job *job)
{
	const char *root = job->project.root;
	autoclose int dir = root ? open(root, O_PATH | O_DIRECTORY | O_CLOEXEC) : -1;
	autoclear(buf) lockfile = { 0 };
	autoclear(strv) dirs = { 0 }, names = { 0 };

	if (dir < 0 || cmdline_has(&job->cmdline, "no-lockfile") ||
	    file_read_inside(dir, "yarn.lock", LOCKFILE_MAX, &lockfile, NULL) < 0)
		return false;
	strv_add(&dirs, ".");
	layout_members(root, yarn_layout.manifest, &dirs);
	strv_each(member, &dirs) {
		autofree char *path = path_absolute(root, member);
		autojson cJSON *manifest = layout_read(path, "package.json", json_parse);

		strv_add(&names, json_string(manifest, "name") ?: "");
	}
	strv_each(member, &dirs) {
		autofree char *path = path_absolute(root, member);

		if (!locks_manifest(buf_str(&lockfile), path, &names))
			return false;
	}
	return true;
}

static bool fetches(const struct job *job)
{
	const struct cmdline *cmdline = &job->cmdline;

	if (str_eq(cmdline->verb, "info"))
		return cmdline_has(cmdline, "manifest cache");
	if (!verb_starts_with(job, "audit check licenses list why") ||
	    yarn_generation(job) == YARN_BERRY)
		return false;
	return verb_starts_with(job, "check licenses") || !lockfile_is_whole(job);
}

/* An install writes the file. Yarn also asks it about a folder that is none of its workspaces. */
static bool loads_pnp(const struct job *job)
{
	autofree char *holder = direct_nearest(job->project.cwd, ".pnp.cjs")
					?: direct_nearest(job->project.cwd, ".pnp.js");

	return holder && (str_eq(job->cmdline.verb, "bin") ||
			  (job->cmdline.verb && !str_eq(holder, job->project.root)));
}

/* Every command loads a plugin or a release, and no switch keeps it from doing so. */
static void hold_module(const struct job *job, struct direct_plan *plan, bool is_installed)
{
	if (plan->own_code || job->cmdline.class == CLASS_SCRIPT)
		return;
	if (job->cmdline.class == CLASS_INFO)
		plan->contain = "Yarn would load a plugin, or a release from node_modules";
	else if (is_installed)
		plan->refusal = "Yarn would load a file from node_modules, which any install can "
				"change: keep it in .yarn/plugins or .yarn/releases";
}

static void hold_plugins(const struct job *job, struct direct_plan *plan, const char *dir)
{
	autojson cJSON *settings = direct_settings(job, dir, ".yarnrc.yml", plan);
	const cJSON *plugin;

	cJSON_ArrayForEach(plugin, json_get(settings, "plugins")) {
		const char *name = cJSON_GetStringValue(plugin) ?: json_string(plugin, "path") ?: "";
		const char *source = json_string(plugin, "spec");
		autofree char *path = path_absolute(dir, name);

		if (!source || access(path, F_OK) == 0) {
			hold_module(job, plan, direct_is_installed(path));
		} else if (!plan->remedy.len) {
			plan->contain = "Yarn would download a missing plugin and run it";
			direct_command(job, &plan->remedy);
			strv_add_all(&plan->remedy, WORDS("plugin", "import", source));
		}
	}
}

static void hold_modules(const struct job *job, struct direct_plan *plan)
{
	autofree char *dir = xstrdup(job->project.cwd);

	if (job->cmdline.class != CLASS_SCRIPT && yarn_release_is_installed(job))
		hold_module(job, plan, true);
	/* Yarn 1 has no plugins, but a later Yarn loads them before it hands over to Yarn 1. */
	if (direct_major_version(job) == 1 && yarn_generation(job) == YARN_CLASSIC)
		return;
	while (path_within(dir, job->project.root)) {
		hold_plugins(job, plan, dir);
		if (!path_up(dir))
			break;
	}
}

static void preload(struct direct_plan *plan)
{
	autofree char *option = node_options_require("libexec/nvx/yarn-scripts.cjs");

	direct_extend(plan, "NODE_OPTIONS", option);
}

void yarn_direct(const struct job *job, struct direct_plan *plan)
{
	if (ends_with_install(job))
		plan->contain = "Yarn 2 and later end this command with an install";
	if (fetches(job))
		plan->contain =
			"Yarn fetches packages for this command, and may prepare those from git";
	plan->own_code = is_script_here(job);
	if (job->cmdline.class == CLASS_INFO && !plan->own_code && loads_pnp(job))
		plan->contain = "Yarn would run the Plug'n'Play file, which an install wrote";
	hold_modules(job, plan);
	direct_hold_dependency(job, plan);
	if (job->cmdline.class != CLASS_INFO || plan->own_code)
		preload(plan);
	direct_hold_corepack(job, plan);
}
