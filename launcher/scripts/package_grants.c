/* What the user's grants, and the table of known needs, add to a script's sandbox. */
#include "launcher/egress/proxy.h"
#include "launcher/grants/writable_areas.h"
#include "launcher/guard/guard.h"
#include "launcher/scripts/script.h"
#include "lib/base/dirs.h"
#include "lib/base/env.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "lib/supervisor/share.h"
#include "shims/config/browsers.h"
#include "shims/scripts/package_origin.h"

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
			script_make_folder(script, real);
		if (is_packages && kind == MOUNT_WRITE && intent_installs(job))
			guard_add_grant(script->all->run, path);
		if (sandbox_plan_shows(&script->all->run->plan->sandbox, real) &&
		    (kind == MOUNT_READ || share_is_writable(manager_of(script), real)))
			script_share(script, kind, real);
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
			script_share(script, MOUNT_READ, parent);
		if (str_matches(name, granted))
			script_share_all(script, MOUNT_WRITE, "/", WORDS(folder));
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
	proxy_plan_hosts(&script->plan, &script->hosts);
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

		if (script_has(script, MOUNT_WRITE, path))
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

		script_share(script, MOUNT_READ, path);
	}
	script_share_all(script, MOUNT_WRITE, project, need->writes);
	for (const char *const *name = need->neighbours; name && *name; name++) {
		char *folder = script_neighbour(script, *name);

		if (folder)
			strv_take(&script->package.writes, folder);
	}
	for (const char *const *assignment = need->sets; assignment && *assignment; assignment++)
		env_put(&script->plan.env, *assignment);
}

void script_plan_grants(struct script *script, const char *project)
{
	const struct policy *policy = &script->all->run->job->policy;
	const char *claim = package_origin_claim(&script->package);
	const struct package_grants *grants = claim ? policy_package(policy, claim) : NULL;
	const struct known_need *need = known_need_find(claim);
	autoclear(strv) variables = { 0 };

	if ((grants || need) && !script_package_name(script)) {
		grants = NULL;
		need = NULL;
	}
	strv_add_but(&script->read, &policy->allow_read, &policy->own_grants.allow_read);
	strv_add_but(&script->written, &policy->allow_write, &policy->own_grants.allow_write);
	strv_add_but(&variables, &policy->allow_env, &policy->own_grants.allow_env);
	grant_paths(script, MOUNT_READ, &script->read, false);
	grant_paths(script, MOUNT_WRITE, &script->written, false);
	if (grants) {
		strv_add_all(&script->read, strv_words(&grants->allow_read));
		strv_add_all(&script->written, strv_words(&grants->allow_write));
		strv_add_all(&variables, strv_words(&grants->allow_env));
		grant_package(script, grants);
	}
	if (need) {
		strv_add_all(&variables, WORDS(need->browsers));
		script->need = need;
		meet_need(script, project);
	}
	plan_browsers(script, strv_words(&variables));
}
