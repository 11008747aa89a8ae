#include "launcher/guard/protect.h"

#include "launcher/report.h"
#include "lib/base/dirs.h"
#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "lib/project/link_targets.h"
#include "shims/config.h"
#include "shims/intent.h"

#define MOUNTS_MAX 5000

char *protect_grant_in(const char *root, const char *given)
{
	autofree char *folder = path_parent(given);
	autofree char *real = dirs_resolve(folder);

	return path_within(real, root) ? path_join(real, path_name(given)) : NULL;
}

bool protect_is_granted(const struct strv *grants, const char *root, const char *path)
{
	strv_each(given, grants) {
		autofree char *grant = protect_grant_in(root, given);

		if (path_within(path, grant))
			return true;
	}
	return false;
}

bool protect_may_read(const struct job *job, const char *root, const char *path)
{
	return protect_is_granted(&job->policy.allow_read, root, path) ||
	       protect_is_granted(&job->policy.allow_write, root, path);
}

static void hide(struct plan *plan, const char *path, const struct mark *mark)
{
	struct job *job = &plan->job;
	autofree char *fix = job_grant(job, "read", path);
	bool is_wanted = intent_reads_dotenv(&job->cmdline);

	sandbox_plan_mount(&plan->sandbox, MOUNT_HIDE, path, NULL, ROLE_SECRET);
	if (!mark->reached)
		notice_add(&plan->if_mounted,
			   is_wanted && !str_starts(path_name(path), ".envrc") ? NOTICE_WARNING
									       : NOTICE_IF_FAILED,
			   "secret_hidden", path, fix, "%s was hidden: it read as an empty file",
			   mark->path);
}

static void hold(struct plan *plan, const char *path, const struct mark *mark)
{
	struct job *job = &plan->job;
	autofree char *fix = job_grant(job, "write", path);
	bool is_tool = job->cmdline.class != CLASS_INSTALL && job->cmdline.class != CLASS_REBUILD;

	sandbox_plan_mount(&plan->sandbox, MOUNT_READ, path, NULL, ROLE_AUTORUN);
	if (mark->rule->kind != MARK_POLICY && !mark->secret)
		notice_add(&plan->if_mounted,
			   is_tool && mark->rule == &rule_git ? NOTICE_IF_FAILED : NOTICE_VERBOSE,
			   "read_only", path, fix, "%s was read-only", mark->path);
	/* A grant may open one part of it. */
	strv_each(grant, &job->policy.allow_write) {
		autofree char *real = dirs_resolve(grant);

		if (mark->type == DT_DIR && path_within(real, path) && str_eq(real, grant) &&
		    access(real, F_OK) == 0)
			sandbox_plan_mount(&plan->sandbox, MOUNT_WRITE, real, NULL, ROLE_GRANT);
	}
}

static void protect_mark(struct plan *plan, const char *root, const struct mark *mark,
			 bool writable)
{
	const struct job *job = &plan->job;
	autofree char *path = path_join(root, mark->path);
	enum mark_kind kind = mark->rule->kind;

	if (mark->type == DT_UNKNOWN ||
	    (kind != MARK_POLICY && protect_is_granted(&job->policy.allow_write, root, path)))
		return;
	if (kind == MARK_SEALED)
		sandbox_plan_mount(&plan->sandbox, MOUNT_HIDE, path, NULL, ROLE_UNREADABLE);
	else if (mark->secret && !protect_may_read(job, root, path))
		hide(plan, path, mark);
	else if (kind == MARK_PLUGIN && job->cmdline.sets_up_manager)
		return;
	else if (writable && (mark->secret || file_rules_protects(kind)))
		hold(plan, path, mark);
}

static void protect_repository(struct plan *plan, struct inventory *inventory, const char *top)
{
	autoclear(repository) repository = { 0 };
	struct sandbox_plan *sandbox = &plan->sandbox;

	repository_read(&repository, top);
	link_targets_repository(inventory, &repository);
	if (repository.points_back && str_eq(top, inventory->root) &&
	    !sandbox_plan_shows(sandbox, repository.store) &&
	    file_exists_in(repository.store, "HEAD") && !project_is_common_ground(repository.store))
		sandbox_plan_mount(sandbox, MOUNT_READ, repository.store, NULL, ROLE_REPOSITORY);
	strv_each(path, &repository.settings) {
		bool is_ours =
			path_within(path, inventory->root) || path_within(path, repository.store);
		autofree char *scrubbed =
			is_ours && sandbox_plan_shows(sandbox, path) &&
					!protect_may_read(&plan->job, inventory->root, path)
				? repository_scrub(path)
				: NULL;

		if (scrubbed)
			sandbox_plan_mount(sandbox, MOUNT_TEXT, path, scrubbed, ROLE_SECRET);
	}
}

static void protect_repositories(struct plan *plan, struct inventory *inventory)
{
	const struct project *project = &plan->job.project;
	autoclear(strv) tops = { 0 };

	if (str_eq(inventory->root, project->root) && project->repository)
		strv_add(&tops, project->repository);
	array_each(mark, inventory->marks, inventory->count) {
		if (mark->rule != &rule_git || mark->reached)
			continue;
		autofree char *path = path_join(inventory->root, mark->path);

		path_up(path);
		strv_add_new(&tops, path);
	}
	strv_each(top, &tops)
		protect_repository(plan, inventory, top);
}

int protect_project(struct plan *plan, const char *root, struct error *err)
{
	struct sandbox_plan *sandbox = &plan->sandbox;
	bool writable = mount_writes_host(sandbox_plan_find(sandbox, root));
	autoclear(file_rules) rules = { 0 };
	autoclear(inventory) inventory = { 0 };

	file_rules_init(&rules, manager_layouts());
	inventory.dir_cache_path = xasprintf("%s/folders-1-%016jx", plan->job.cache,
					     (uintmax_t)(rules.hash ^ str_hash(root)));
	if (inventory_take(&inventory, root, &rules,
			   INVENTORY_MAY_BE_ABSENT |
				   (intent_scaffolds(&plan->job) ? INVENTORY_FOLDERS : 0),
			   err) < 0)
		return -1;
	link_targets_links(&inventory);
	protect_repositories(plan, &inventory);
	array_each(mark, inventory.marks, inventory.count) {
		autofree char *path = path_join(root, mark->path);

		if (sandbox->mount_count > MOUNTS_MAX)
			return error_set(err,
					 "%s has more than %d secrets and auto-run files to guard",
					 root, MOUNTS_MAX);
		/* What another mount has hidden or replaced must not come back. */
		if ((mark->secret || file_rules_protects(mark->rule->kind)) &&
		    sandbox_plan_shows(sandbox, path))
			protect_mark(plan, root, mark, writable);
		else if (mark->rule->kind == MARK_SETTINGS && mark->type == DT_REG &&
			 sandbox_plan_shows(sandbox, path))
			config_conceal(&plan->job, sandbox, path);
	}
	if (writable) {
		*array_push(plan->inventories, plan->inventory_count) = inventory;
		inventory = (struct inventory){ 0 };
	}
	return 0;
}

static bool is_in_writable_project(const struct plan *plan, const char *path)
{
	array_each(inventory, plan->inventories, plan->inventory_count)
		if (path_within(path, inventory->root))
			return true;
	return false;
}

void protect_name_covered(const struct plan *plan, struct notices *notices)
{
	if (!plan->if_mounted.len)
		return;
	size_t first = notices->len;

	notices_add_all(notices, &plan->if_mounted);
	/* A dev server may run for the rest of the day. */
	report_early(&(struct notices){ notices->items + first, notices->len - first });
}

void protect_name_exposed(const struct plan *plan, struct notices *notices)
{
	array_each(mount, plan->sandbox.mounts, plan->sandbox.mount_count) {
		if (mount->role != ROLE_SECRET || !is_in_writable_project(plan, mount->target))
			continue;
		autofree char *shown = path_abbreviate(dirs_home(), mount->target);

		notice_add(notices, NOTICE_ALWAYS, "secret_exposed", mount->target, NULL,
			   "%s%s was exposed: the Landlock tier cannot hide a file in the project",
			   mount->kind == MOUNT_TEXT ? "a token in " : "", shown);
	}
}
