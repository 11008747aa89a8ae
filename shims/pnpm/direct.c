/* What keeps a direct pnpm command from installing, or from fetching another pnpm. */
#include <sys/stat.h>

#include "lib/base/file.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "lib/base/yaml.h"
#include "shims/direct.h"
#include "shims/pnpm/pnpm.h"

#define VERIFY "pnpm_config_verify_deps_before_run"
#define LOCKFILE_MAX ((size_t)256 << 20)
#define INSTALLING WORDS("install", "prompt")

static bool same_bytes(int dir, const char *one, const char *other)
{
	autoclear(buf) a = { 0 }, b = { 0 };

	return file_read_inside(dir, one, LOCKFILE_MAX, &a, NULL) == 0 &&
	       file_read_inside(dir, other, LOCKFILE_MAX, &b, NULL) == 0 &&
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

	if (fstatat(dir, "node_modules/.pnpm-workspace-state-v1.json", &done, 0) < 0 &&
	    fstatat(dir, "node_modules", &done, 0) < 0)
		return has_dependencies(root);
	/* A checkout makes a lockfile newer without changing it. */
	return has_lock && is_newer(&lock, &done) &&
	       !same_bytes(dir, "pnpm-lock.yaml", "node_modules/.pnpm/lock.yaml");
}

/* Every command fetches these, and loads their hooks. */
static bool lacks_plugins(const char *root, const cJSON *settings)
{
	autofree char *folder = path_join(root, "node_modules/.pnpm-config");
	const cJSON *plugin;

	cJSON_ArrayForEach(plugin, json_get(settings, "configDependencies"))
		if (plugin->string && !file_exists_in(folder, plugin->string))
			return true;
	return false;
}

static bool would_install(const struct job *job, const char *verify)
{
	const char *root = job->project.root;

	if (job->verdict.class != CLASS_SCRIPT || str_eq(job->verdict.verb, "pack") ||
	    (verify && !str_in(verify, INSTALLING)) || !is_out_of_date(root))
		return false;
	return verify || direct_major_version(job) || file_exists_in(root, "pnpm-lock.yaml");
}

void pnpm_direct(const struct job *job, struct direct_plan *plan)
{
	const char *root = job->project.root;
	autojson cJSON *settings =
		root ? layout_read(root, "pnpm-workspace.yaml", yaml_parse) : NULL;
	const char *verify = getenv(VERIFY) ?: json_string(settings, "verifyDepsBeforeRun");
	autofree char *pin = direct_pin(job);
	unsigned major = verify ? 0 : direct_major_version(job);

	if (major && major < 11)
		verify = "false";
	strv_addf(&plan->env, VERIFY "=%s",
		  str_in(verify, WORDS("false", "error")) ? verify : "warn");
	if (pin)
		strv_add_all(&plan->env, WORDS("npm_config_manage_package_manager_versions=false",
					       "pnpm_config_pm_on_fail=ignore"));
	if (str_in(verdict_option(&job->verdict, "verify-deps-before-run"), INSTALLING))
		plan->contain = "--verify-deps-before-run installs";
	if (root && (lacks_plugins(root, settings) || would_install(job, verify))) {
		direct_command(job, &plan->before);
		strv_add(&plan->before, "install");
		if (job->verdict.dir)
			strv_add_all(&plan->before, WORDS("--dir", root));
	}
	direct_hold_corepack(job, plan);
}
