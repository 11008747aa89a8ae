/* What keeps a direct pnpm command from installing, or from fetching another pnpm. */
#include <sys/stat.h>

#include "lib/base/file.h"
#include "lib/base/str.h"
#include "shims/direct.h"
#include "shims/grammar/words.h"
#include "shims/pnpm/hooks.h"
#include "shims/pnpm/pnpm.h"
#include "shims/pnpm/store.h"

#define VERIFY "pnpm_config_verify_deps_before_run"
#define WORKSPACE_STATE "node_modules/.pnpm-workspace-state-v1.json"
#define INSTALLING WORDS("install", "prompt")
/* A script of the same name wins over these. */
#define YIELDING "clean purge setup tasks"
/* To an older pnpm, each of these is the name of a script or a tool. */
#define SINCE_12 "catalog fund permissions shim tasks"
#define SINCE_11                                                                                   \
	"change clean dist-tags lane owners pack-app peers purge "                                 \
	"rt runtime sbom ss stage undeprecate " SINCE_12

static bool same_bytes(int dir, const char *one, const char *other)
{
	autoclear(buf) a = { 0 }, b = { 0 };

	return file_read_inside(dir, one, PNPM_LOCKFILE_MAX, &a, NULL) == 0 &&
	       file_read_inside(dir, other, PNPM_LOCKFILE_MAX, &b, NULL) == 0 &&
	       str_eq(buf_str(&a), buf_str(&b));
}

static bool has_dependencies(const char *root)
{
	autojson cJSON *manifest = layout_read(root, "package.json", json_parse);

	return cJSON_GetArraySize(json_get(manifest, "dependencies")) ||
	       cJSON_GetArraySize(json_get(manifest, "devDependencies")) ||
	       file_exists_in(root, "pnpm-workspace.yaml");
}

static bool is_newer(const struct stat *a, const struct stat *b)
{
	return a->st_mtime != b->st_mtime ? a->st_mtime > b->st_mtime
					  : a->st_mtim.tv_nsec > b->st_mtim.tv_nsec;
}

static bool is_out_of_date(const char *root)
{
	autoclose int dir = open(root, O_PATH | O_DIRECTORY | O_CLOEXEC);
	struct stat lock, done;
	bool has_lock = fstatat(dir, "pnpm-lock.yaml", &lock, 0) == 0;

	if (fstatat(dir, WORKSPACE_STATE, &done, 0) < 0 &&
	    fstatat(dir, "node_modules", &done, 0) < 0)
		return has_dependencies(root);
	/* A checkout makes a lockfile newer without changing it. */
	return has_lock && is_newer(&lock, &done) &&
	       !same_bytes(dir, "pnpm-lock.yaml", "node_modules/.pnpm/lock.yaml");
}

static bool would_install(const struct job *job, const char *verify)
{
	const char *root = job->project.root;

	if (job->cmdline.class != CLASS_SCRIPT || str_eq(job->cmdline.verb, "pack") ||
	    (verify && !str_in(verify, INSTALLING)) || !is_out_of_date(root))
		return false;
	return verify || direct_major_version(job) || file_exists_in(root, "pnpm-lock.yaml");
}

static bool is_script_here(const struct job *job)
{
	const char *word = direct_typed_verb(job, YIELDING " " SINCE_11);
	unsigned major = word ? direct_major_version(job) : 0;

	if (!word || job->cmdline.class == CLASS_SCRIPT)
		return false;
	if (major && major < 11)
		return words_have(SINCE_11, word);
	if (major == 11 && words_have(SINCE_12, word))
		return true;
	return (!major || words_have(YIELDING, word)) && direct_has_script(job, word);
}

/* These look up the project's packages in the store, so in the one that its installs have filled.
 */
static bool reads_private_store(const struct job *job)
{
	if (!str_in(job->cmdline.verb, WORDS("licenses", "sbom", "store status")) ||
	    !job->project.root || direct_is_global(job))
		return false;
	/* pnpm 12 reads the licences from node_modules. */
	if (!str_eq(job->cmdline.verb, "store status") && direct_major_version(job) >= 12)
		return false;
	autofree char *store = store_private(job, NULL);

	return store && store_has_packages(store);
}

/* A contained install goes without the global virtual store, and pnpm would warn of that change. */
static void follow_installed_layout(const char *root, const cJSON *settings,
				    struct direct_plan *plan)
{
	if (!json_get(settings, "enableGlobalVirtualStore") &&
	    !json_get(settings, "virtualStoreType"))
		return;
	autojson cJSON *state = layout_read(root, WORKSPACE_STATE, json_parse);

	if (state &&
	    !cJSON_IsTrue(json_get(json_get(state, "settings"), "enableGlobalVirtualStore")))
		strv_add_all(&plan->env, WORDS(NO_GLOBAL_VIRTUAL_STORE));
}

/* In pnpm 10 the project's file takes precedence over the variable, but not over a flag. */
static void hold_pin(const struct job *job, const cJSON *settings, struct direct_plan *plan)
{
	strv_add_all(&plan->env, WORDS("npm_config_manage_package_manager_versions=false",
				       "pnpm_config_pm_on_fail=ignore"));
	if (!json_get(settings, "managePackageManagerVersions") ||
	    str_eq(job->argv.items[0], "corepack") || direct_major_version(job) > 10)
		return;
	autoclear(strv) argv = plan->argv;

	plan->argv = (struct strv){ 0 };
	strv_add_all(&plan->argv,
		     WORDS(job->argv.items[0], "--config.manage-package-manager-versions=false"));
	strv_add_all(&plan->argv, strv_words(argv.len ? &argv : &job->argv) + 1);
}

void pnpm_direct(const struct job *job, struct direct_plan *plan)
{
	const char *root = job->project.root;
	autojson cJSON *settings =
		root ? direct_settings(job, root, "pnpm-workspace.yaml", plan) : NULL;
	const char *verify = getenv(VERIFY) ?: json_string(settings, "verifyDepsBeforeRun");
	autofree char *pin = direct_pin(job);
	unsigned major = verify ? 0 : direct_major_version(job);

	if (major && major < 11)
		verify = "false";
	strv_addf(&plan->env, VERIFY "=%s",
		  str_in(verify, WORDS("false", "error")) ? verify : "warn");
	if (str_in(cmdline_option(&job->cmdline, "verify-deps-before-run"), INSTALLING))
		plan->contain = "--verify-deps-before-run installs";
	plan->own_code = is_script_here(job);
	if (!plan->own_code && reads_private_store(job))
		plan->contain = "the packages are in the project's own store";
	direct_hold_dependency(job, plan);
	if (root && (pnpm_hold_hooks(job, settings, plan) || would_install(job, verify))) {
		direct_command(job, &plan->before);
		strv_add(&plan->before, "install");
		if (job->cmdline.dir)
			strv_add_all(&plan->before, WORDS("--dir", root));
	}
	if (pin)
		hold_pin(job, settings, plan);
	if (job->cmdline.class == CLASS_SCRIPT)
		follow_installed_layout(root, settings, plan);
	direct_hold_corepack(job, plan);
}
