/* What a script was denied, with its package's name and the narrowest grant. */
#include <sys/stat.h>

#include "launcher/hints/leftovers.h"
#include "launcher/scripts/script.h"
#include "lib/base/dirs.h"
#include "lib/base/env.h"
#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "lib/base/text.h"
#include "lib/project/file_rules.h"
#include "lib/sandbox/listeners.h"
#include "lib/supervisor/share.h"
#include "shims/bins.h"
#include "shims/config/browsers.h"

#define DENIALS_MAX 20 /* For one script. */

static bool exists(const struct script *script, const char *path)
{
	autoclose int inside = share_open(manager_of(script), path, O_PATH | O_NOFOLLOW, NULL);
	struct stat st;

	return inside >= 0 || lstat(path, &st) == 0;
}

static bool is_too_wide(const struct script *script, const char *dir)
{
	return str_eq(dir, script->all->run->job->project.root) ||
	       str_eq(dir, script->package.holder) || str_ends(dir, "/.git") ||
	       project_is_common_ground(dir);
}

/*
 * A grant is of something that exists, or of a folder, which is then made; or else *@is_new, of a
 * file that is to be made first. NULL if none would do.
 */
static char *path_to_grant(const struct script *script, const char *denied, enum denial_kind kind,
			   bool *is_new)
{
	autofree char *path = xstrdup(denied);
	autofree char *parent = path_parent(path);

	for (; !exists(script, parent); kind = DENIED_FOLDER) {
		path_up(path);
		path_up(parent);
	}
	if (kind != DENIED_FOLDER && !is_too_wide(script, parent))
		return take_ptr(&parent);
	*is_new = kind != DENIED_FOLDER && !exists(script, path);
	return is_too_wide(script, path) ? NULL : take_ptr(&path);
}

/* Whether other programs obey what is at @path, or it holds a secret. A row may ask for such. */
static bool is_guarded(const struct job *job, const char *path)
{
	if (bin_layout_of(path))
		return true;
	autofree char *part = xstrdup(path);
	autoclear(file_rules) rules = { 0 };

	file_rules_init(&rules, manager_layouts());
	while (path_within(part, job->project.root) && !str_eq(part, job->project.root)) {
		autofree char *name = xstrdup(path_name(part));
		bool is_last = str_eq(part, path);

		path_up(part);

		const struct mark_rule *rule =
			file_rules_match(&rules, path_name(part), name, is_last ? DT_REG : DT_DIR);

		if (rule && rule->kind != MARK_PACKAGES && rule->kind != MARK_ENVIRONMENT)
			return true;
	}
	return false;
}

/* Never a guarded file, nvx's own, or where programs keep their settings and keys. */
static bool may_offer(const struct script *script, const char *path)
{
	const struct run *run = script->all->run;
	const struct mount *around = sandbox_plan_find(&run->plan->sandbox, path);

	if (path_within(path, dirs_cache()) || is_guarded(run->job, path))
		return false;
	if (path_within(path, run->job->project.root) &&
	    sandbox_plan_shows(&run->plan->sandbox, run->job->project.root))
		return mount_is_bind(around);
	return access(path, W_OK) == 0 && !project_is_private(path) &&
	       !(around && mount_is_bind(around) && around->role != ROLE_GRANT);
}

static char *offer(struct script *script, const char *kind, const char *value, bool narrows)
{
	const struct job *job = script->all->run->job;

	return job_grant_package(job, kind, value,
				 narrows || intent_installs(job) ? script_package_name(script)
								 : NULL);
}

static char *offer_write(struct script *script, const char *path, enum denial_kind kind)
{
	strv_each(assignment, &script->all->run->plan->sandbox.env) {
		autofree char *name = env_name(assignment);

		if (browsers_is_variable(name) && path_within(path, assignment + strlen(name) + 1))
			return offer(script, "env", name, true);
	}
	bool is_new = false;
	autofree char *place = path_to_grant(script, path, kind, &is_new);
	autofree char *grant = place && may_offer(script, place)
				       ? offer(script, "write", place,
					       share_is_writable(manager_of(script), place))
				       : NULL;

	if (!grant || !is_new)
		return take_ptr(&grant);
	autofree char *touch = text_command(WORDS("touch", place));

	return xasprintf("%s && %s", touch, grant);
}

static void report_connection(struct script *script, const char *address, uint16_t port)
{
	struct socket_address to = address_of(address, port);
	bool is_local = address_is_loopback(&to);
	autofree char *number = xasprintf("%u", port);
	autofree char *host = xasprintf(strchr(address, ':') ? "[%s]:%u" : "%s:%u", address, port);

	/* With no server there, it fails uncontained too. */
	if (is_local && !listeners_any_answers(&to))
		return;
	autofree char *fix =
		offer(script, is_local ? "connect" : "host", is_local ? number : host, false);

	notice_add(&script->all->run->job->notices, NOTICE_ALWAYS, "script_connection_denied",
		   is_local ? number : host, fix, "the install script of %s was denied %s%s",
		   script->package.label,
		   is_local ? "this machine's port " : "a direct connection to ",
		   is_local ? number : host);
}

static char *shown_path(const struct job *job, const char *path)
{
	const char *relative = path_below(path, job->project.root);

	return relative && *relative ? xstrdup(relative) : path_abbreviate(dirs_home(), path);
}

static void report_write(struct script *script, const char *path, enum denial_kind kind)
{
	struct job *job = script->all->run->job;

	if ((kind == DENIED_CHANGE && !exists(script, path)) ||
	    (script->need && str_matches(path, script->need->spares)))
		return;
	autofree char *shown = shown_path(job, path);
	autofree char *fix = offer_write(script, path, kind);

	notice_add(&job->notices, NOTICE_ALWAYS, "script_write_denied", path, fix,
		   "the install script of %s was denied writing %s", script->package.label, shown);
}

void script_report_need(struct script *script, const char *path)
{
	struct job *job = script->all->run->job;
	autofree char *shown = shown_path(job, path);
	autofree char *fix = offer(script, "write", path, true);

	notice_add(&job->notices, NOTICE_WARNING, "script_needs_grant", path, fix,
		   "the install script of %s needs to write %s: %s", script->package.label, shown,
		   script->need->reason);
}

void script_report_denial(struct script *script, const struct packet *refused)
{
	struct notices *notices = &script->all->run->job->notices;
	size_t before = notices->len;

	if (script->denials >= DENIALS_MAX)
		notice_add(notices, NOTICE_ALWAYS, "script_denials_cut", script->package.label,
			   NULL, "the install script of %s was denied more than these %d things",
			   script->package.label, DENIALS_MAX);
	else if (refused->detail == DENIED_CONNECTION)
		report_connection(script, refused->text, (uint16_t)refused->value);
	else
		report_write(script, refused->text, refused->detail);
	script->denials += notices->len > before;
}

static char *offer_in_home(const struct home_user *user, const char *path)
{
	return offer(user->context, "write", path, false);
}

void script_report_leftovers(struct script *script)
{
	autofree char *who = xasprintf("the install script of %s", script->package.label);

	leftovers_name(&(struct home_user){ script->all->run->job, who, offer_in_home, script },
		       sandbox_home(script->sandbox));
}
