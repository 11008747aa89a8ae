/* The sandbox of a dependency's script: the manager's, without the project and the caches. */
#include <errno.h>
#include <sys/stat.h>

#include "launcher/egress/scope.h"
#include "launcher/environment/environment.h"
#include "launcher/grants/writable_areas.h"
#include "launcher/guard/guard.h"
#include "launcher/invariants.h"
#include "launcher/scripts/script.h"
#include "lib/base/dirs.h"
#include "lib/base/env.h"
#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "lib/project/hardlinks.h"
#include "lib/supervisor/share.h"
#include "shims/config/browsers.h"
#include "shims/package_files.h"
#include "shims/scripts/package_origin.h"
#include "shims/scripts/script_hooks.h"

/* The manager's mounts that a script has too. Of grants, these are the links on the way. */
static const bool carried[ROLE_COUNT] = {
	[ROLE_SYSTEM] = true,	 [ROLE_TEMPORARY] = true,   [ROLE_HOME] = true,
	[ROLE_TOOLCHAIN] = true, [ROLE_NVX_PROGRAM] = true, [ROLE_SETTINGS] = true,
	[ROLE_BROWSERS] = true,	 [ROLE_GATEWAY] = true,	    [ROLE_GRANT] = true,
};

static struct sandbox *manager_of(const struct script *script)
{
	return script->all->run->sandbox;
}

const char *script_package_name(struct script *script)
{
	const struct package_script *package = &script->package;

	if (script->origin == ORIGIN_UNKNOWN) {
		autoclose int holder = package->holder ? share_open(manager_of(script),
								    package->holder, O_PATH, NULL)
						       : -1;

		script->origin = package_origin_is_proven(package, &script->request,
							  script->all->run->job, holder)
					 ? ORIGIN_REGISTRY
					 : ORIGIN_OTHER;
	}
	return script->origin == ORIGIN_REGISTRY ? package_origin_claim(package) : NULL;
}

/*
 * Where the manager knows a scratch folder by another path, the script's variables have that one,
 * and it is made to stand for the script's own.
 */
static void carry(struct script *script, const struct mount *mount)
{
	const struct sandbox_plan *from = &script->all->run->plan->sandbox;
	const char *place = share_place(manager_of(script), mount);
	bool moved = !str_eq(place, mount->target);

	if (mount->kind == MOUNT_SCRATCH && moved)
		sandbox_plan_mount(&script->plan, MOUNT_SCRATCH, place, NULL, mount->role);
	if (mount->kind == MOUNT_TEXT && moved)
		share_path(manager_of(script), &script->plan, MOUNT_READ, place, mount->role);
	if (mount->kind != MOUNT_TEXT || !moved || path_within(mount->target, from->home))
		sandbox_plan_copy_mount(&script->plan, mount);
}

static void plan_system(struct script *script)
{
	const struct sandbox_plan *from = &script->all->run->plan->sandbox;
	const struct package_grants *own = &script->all->run->job->policy.own_grants;
	struct sandbox_plan *plan = &script->plan;

	/* The client looks a name up on PATH. */
	if (*script->request.argv.items[0] != '/')
		strv_take(&plan->argv, path_join(dirs_prefix(), SCRIPT_FOLDER "/nvx-script"));
	strv_add_all(&plan->argv, strv_words(&script->request.argv));
	plan->program = xstrdup(plan->argv.items[0]);
	plan->cwd = xstrdup(script->request.cwd);
	plan->home = xstrdup(from->home);
	plan->network = from->network;
	plan->tells_denials = true;
	strv_each(assignment, &script->request.env) {
		autofree char *name = env_name(assignment);

		if (!str_matches(name, strv_words(&own->allow_env)) ||
		    !environment_needs_grant(assignment))
			strv_add(&plan->env, assignment);
	}
	strv_add_but(&plan->connect_ports, &from->connect_ports, &own->connect_ports);
	script_hooks_adapt(&plan->env, plan->home);
	if (env_get(&plan->env, "TMPDIR"))
		env_set(&plan->env, "TMPDIR", "/tmp");
	array_each(socket, from->gateway_sockets, from->gateway_socket_count)
		*array_push(plan->gateway_sockets, plan->gateway_socket_count) = *socket;
	array_each(mount, from->mounts, from->mount_count)
		if (carried[mount->role] && !mount_writes_host(mount) &&
		    (mount->role != ROLE_GRANT || mount->kind == MOUNT_LINK))
			carry(script, mount);
}

static bool has(const struct script *script, enum mount_kind kind, const char *path)
{
	const struct mount *around = sandbox_plan_find(&script->plan, path);

	return around && (kind == MOUNT_WRITE ? mount_writes_host(around) : mount_is_bind(around));
}

static bool share(struct script *script, enum mount_kind kind, const char *path)
{
	return has(script, kind, path) ||
	       share_path(manager_of(script), &script->plan, kind, path, ROLE_PACKAGE);
}

/* A mount needs its folder first. Nothing is made where the manager could not. */
static void make_folder(struct script *script, const char *path)
{
	autoclose int exists = share_open(manager_of(script), path, O_PATH, NULL);
	autofree char *parent = path_parent(path);

	if (exists >= 0 || errno != ENOENT || !share_is_writable(manager_of(script), path))
		return;
	make_folder(script, parent);

	autoclose int dir = share_open(manager_of(script), parent, O_PATH, NULL);

	if (mkdirat(dir, path_name(path), 0777) == 0)
		strv_add(&script->all->made, path);
}

static void share_all(struct script *script, enum mount_kind kind, const char *dir,
		      const char *const *names)
{
	for (; names && *names; names++) {
		autofree char *path = path_absolute(
			str_starts(*names, "../") ? script->package.folder : dir, *names);

		if (kind == MOUNT_WRITE)
			make_folder(script, path);
		share(script, kind, path);
	}
}

/* A package's own grant may be of a place that the manager does not have. */
static void grant_paths(struct script *script, enum mount_kind kind, const struct strv *paths,
			bool is_packages)
{
	const struct job *job = script->all->run->job;

	strv_each(path, paths) {
		autofree char *planted = writable_areas_planted_link(job, path);
		autofree char *real = dirs_resolve(path);

		if (planted)
			continue;
		if (is_packages && kind == MOUNT_WRITE)
			make_folder(script, real);
		if (is_packages && kind == MOUNT_WRITE && intent_installs(job))
			guard_add_grant(script->all->run, path);
		if (sandbox_plan_shows(&script->all->run->plan->sandbox, real) &&
		    (kind == MOUNT_READ || share_is_writable(manager_of(script), real)))
			share(script, kind, real);
		else if (is_packages && intent_installs(job))
			sandbox_plan_expose(&script->plan, kind, path, ROLE_GRANT);
	}
}

/* Browsers later run outside, so a script may write their folder only if it has its variable. */
static void plan_browsers(struct script *script, const char *const *granted)
{
	strv_each(assignment, &script->all->run->plan->sandbox.env) {
		autofree char *name = env_name(assignment);
		const char *folder = assignment + strlen(name) + 1;

		if (!browsers_is_variable(name) || *folder != '/')
			continue;
		autofree char *parent = path_parent(folder);

		if (path_within(folder, dirs_cache()))
			share(script, MOUNT_READ, parent);
		if (str_matches(name, granted))
			share_all(script, MOUNT_WRITE, "/", WORDS(folder));
	}
}

static void grant_package(struct script *script, const struct package_grants *grants)
{
	grant_paths(script, MOUNT_READ, &grants->allow_read, true);
	grant_paths(script, MOUNT_WRITE, &grants->allow_write, true);
	if (!intent_installs(script->all->run->job))
		return;
	strv_add_all(&script->hosts, strv_words(&grants->allow_hosts));
	strv_add_all(&script->plan.connect_ports, strv_words(&grants->connect_ports));
	egress_scope_plan(&script->plan, &script->hosts);
	for (char **assignment = environ; *assignment; assignment++) {
		autofree char *name = env_name(*assignment);

		if (strchr(*assignment, '=') && !env_get(&script->plan.env, name) &&
		    str_matches(name, strv_words(&grants->allow_env)))
			env_put(&script->plan.env, *assignment);
	}
}

static char *need_path(const struct script *script, const char *project, const char *name)
{
	const char *repository = script->all->run->job->project.repository;

	return path_absolute(repository && path_within(name, ".git") ? repository : project, name);
}

/* Whether the user has granted all that its row asks for. What is missing is named. */
static bool has_asked(struct script *script, const char *project)
{
	const struct known_need *need = script->need;
	const struct job *job = script->all->run->job;
	autofree char *sign = need_path(script, project, need->asks_if);
	bool has_work = path_within(project, job->project.root) && access(sign, F_OK) == 0;
	bool has_all = true;

	strv_each(assignment, &script->plan.env)
		has_work &= !str_matches(assignment, need->asks_unless);
	for (const char *const *name = need->asks; *name; name++) {
		autofree char *path = need_path(script, project, *name);

		if (has(script, MOUNT_WRITE, path))
			continue;
		has_all = false;
		if (has_work)
			script_report_need(script, path);
	}
	return has_all;
}

static void meet_need(struct script *script, const char *project)
{
	const struct known_need *need = script->need;

	if (need->asks && !has_asked(script, project))
		return;
	for (const char *const *name = need->reads; name && *name; name++) {
		autofree char *path = need_path(script, project, *name);

		share(script, MOUNT_READ, path);
	}
	share_all(script, MOUNT_WRITE, project, need->writes);
	for (const char *const *name = need->neighbours; name && *name; name++) {
		char *folder = script_neighbour(script, *name);

		if (folder)
			strv_take(&script->package.writes, folder);
	}
	for (const char *const *assignment = need->sets; assignment && *assignment; assignment++)
		env_put(&script->plan.env, *assignment);
}

/* The folder around @path that the manager has as one: the project, a cache, or its own home. */
static const char *area_of(const struct script *script, const char *path)
{
	const struct mount *around = share_find(manager_of(script), path);

	return around ? share_place(manager_of(script), around) : path;
}

/* Elsewhere a write would land in the throwaway home, and be lost in silence. */
static void hold_project(struct script *script, const char *project)
{
	const struct mount *around = share_find(manager_of(script), project);
	const char *area = area_of(script, project);
	const char *top = around && around->kind == MOUNT_SCRATCH ? project : area;

	if (around && !(around->kind == MOUNT_SCRATCH && str_eq(top, area)) &&
	    !has(script, MOUNT_READ, top))
		sandbox_plan_mount(&script->plan, MOUNT_FOLDER, top, NULL, ROLE_INSTALLED);
}

/* Packages are loaded from each folder above. */
static void show_installed(struct script *script, const char *from)
{
	const char *area = area_of(script, from);
	autofree char *dir = xstrdup(from);

	do {
		for (const char *const *name = package_script_hidden; *name; name++) {
			autofree char *path = path_join(dir, *name);
			autoclose int exists =
				has(script, MOUNT_READ, path)
					? -1
					: share_open(manager_of(script), path, O_PATH, NULL);

			if (exists >= 0)
				sandbox_plan_mount(&script->plan, MOUNT_HIDE, path, NULL,
						   ROLE_INSTALLED);
		}
		share_all(script, MOUNT_READ, dir, package_script_reads);
	} while (path_up(dir) && path_within(dir, area));
}

/* A manager's wrappers lie in its temporary folder, and a version that a project pins in a cache.
 */
static void show_program(struct script *script, const char *path)
{
	const struct mount *around = share_find(manager_of(script), path);
	const char *area = area_of(script, path);
	autofree char *top = xstrdup(path);
	autofree char *dir = xstrdup(path);

	if (!around || str_eq(path, area))
		return;
	if (str_eq(path, script->plan.program)) /* The user's shell may be a file of the project. */
		share(script, MOUNT_READ, path);
	if (around->kind != MOUNT_SCRATCH && !script_is_in_cache(script->all->run, path))
		return;
	while (around->kind != MOUNT_SCRATCH && path_up(dir) && !str_eq(dir, area)) {
		autoclose int folder = share_open(manager_of(script), dir, O_PATH, NULL);

		if (package_script_is_top(folder))
			top[strlen(dir)] = '\0';
	}
	share(script, MOUNT_READ, top);
}

static void show_packages(struct script *script, const char *tree, const char *project)
{
	const struct sandbox_plan *from = &script->all->run->plan->sandbox;
	const struct package_folders *folders = &script->all->folders;

	hold_project(script, tree);
	show_installed(script, tree);
	if (!str_eq(project, tree))
		show_installed(script, project);
	share(script, MOUNT_READ, script->package.holder);
	share_all(script, MOUNT_READ, "/", strv_words(&folders->installed));
	share_all(script, MOUNT_READ, "/", strv_words(&folders->archives));
	for (const char *const *name = package_script_archives; *name; name++) {
		autofree char *path = path_join(from->home, *name);
		const struct mount *cache = sandbox_plan_find(from, path);

		if (cache && cache->kind == MOUNT_CACHE)
			share_all(script, MOUNT_READ, share_place(manager_of(script), cache),
				  WORDS(path_below(path, cache->target)));
	}
}

/* The packages that are installed inside it are others. */
static int show_own_folder(struct script *script, struct error *err)
{
	const char *folder = script->package.folder;
	autofree char *nested = path_join(folder, PACKAGES_FOLDER);

	if (has(script, MOUNT_WRITE, folder))
		return 0;
	if (!share(script, MOUNT_WRITE, folder))
		return error_set(err, "%s is out of the manager's reach", folder);
	if (script->package.holder && !strv_has(&script->written, nested))
		share_path(manager_of(script), &script->plan, MOUNT_READ, nested, ROLE_INSTALLED);
	return 0;
}

/* What the manager put there may be linked to its cache. */
static int show_build_folders(struct script *script, struct error *err)
{
	autoclear(strv) beside = { 0 };

	script_addon_folders(script, &beside);
	share_all(script, MOUNT_WRITE, "/", strv_words(&beside));
	strv_each(path, &script->package.writes) {
		autoclose int folder =
			share_open(manager_of(script), path, O_RDONLY | O_DIRECTORY, err);

		if (folder < 0 || hardlinks_break_package(folder, NULL, NULL, err) < 0)
			return -1;
		share(script, MOUNT_WRITE, path);
	}
	share_all(script, MOUNT_READ, "/", strv_words(&script->package.reads));
	return 0;
}

/* With the package's grants among the user's, as the checks of the guarded files need them. */
static int check(const struct script *script, const struct package_grants *grants,
		 struct error *err)
{
	struct plan whole = *script->all->run->plan;
	autoclear(strv) reads = { 0 };

	strv_add_all(&reads, strv_words(&whole.job.policy.allow_read));
	strv_add_all(&reads, grants ? strv_words(&grants->allow_read) : NULL);
	whole.job.policy.allow_read = reads;
	whole.job.policy.allow_write = script->written;
	return invariants_check(&whole, &script->plan, err);
}

int script_plan(struct script *script, struct error *err)
{
	const struct policy *policy = &script->all->run->job->policy;
	const char *claim = package_origin_claim(&script->package);
	const struct package_grants *grants = claim ? policy_package(policy, claim) : NULL;
	const struct known_need *need = known_need_find(claim);
	autofree char *tree = path_parent(script->package.holder ?: script->package.folder);
	const char *started = package_script_project(&script->request);
	autofree char *project = path_absolute(
		"/", started && path_within(started, area_of(script, tree)) ? started : tree);
	autoclear(strv) reads = { 0 };
	autoclear(strv) programs = { 0 };
	autoclear(strv) variables = { 0 };

	if ((grants || need) && !script_package_name(script)) {
		grants = NULL;
		need = NULL;
	}
	strv_add_but(&reads, &policy->allow_read, &policy->own_grants.allow_read);
	strv_add_but(&script->written, &policy->allow_write, &policy->own_grants.allow_write);
	strv_add_but(&variables, &policy->allow_env, &policy->own_grants.allow_env);
	plan_system(script);
	grant_paths(script, MOUNT_READ, &reads, false);
	grant_paths(script, MOUNT_WRITE, &script->written, false);
	if (grants) {
		strv_add_all(&script->written, strv_words(&grants->allow_write));
		strv_add_all(&variables, strv_words(&grants->allow_env));
		grant_package(script, grants);
	}
	if (need) {
		strv_add_all(&variables, WORDS(need->browsers));
		script->need = need;
		meet_need(script, project);
	}
	if (script->package.holder)
		show_packages(script, tree, project);
	if (script->all->run->job->project.root)
		hold_project(script, script->all->run->job->project.root);
	plan_browsers(script, strv_words(&variables));
	package_script_programs(&script->request, &programs);
	strv_each(program, &programs) {
		autofree char *real = share_resolve(manager_of(script), program);

		show_program(script, real);
	}
	if (show_own_folder(script, err) < 0 || show_build_folders(script, err) < 0)
		return -1;
	return check(script, grants, err);
}

void script_plan_tidy(struct scripts *all)
{
	for (size_t i = all->made.len; i-- > 0;) {
		autofree char *parent = path_parent(all->made.items[i]);
		autoclose int dir = file_open_exact(parent, O_PATH, NULL);

		if (sandbox_plan_shows(&all->run->plan->sandbox, parent))
			unlinkat(dir, path_name(all->made.items[i]), AT_REMOVEDIR);
	}
	strv_clear(&all->made);
}
