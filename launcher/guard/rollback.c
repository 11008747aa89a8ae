#include "launcher/guard/rollback.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

#include "launcher/commands/context.h"
#include "launcher/guard/shadowing.h"
#include "launcher/report.h"
#include "lib/base/dirs.h"
#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "lib/project/changes.h"
#include "lib/store/quarantine.h"
#include "shims/manager.h"

#define BEAT_SLACK_SECONDS 2

struct rollback {
	const struct baseline *before;
	struct notices *notices;
	int root;
	bool was_long;
	time_t cutoff; /* What changed after this is not the run's. */
	struct quarantine others; /* Read only when something has changed. */
};

static void rollback_clear(struct rollback *rollback)
{
	cleanup_fd(&rollback->root);
	quarantine_clear(&rollback->others);
}

bool rollback_set_aside(int dir, const char *name, const char *origin, const char *command,
			const char *what, struct notices *notices)
{
	autofree char *shown = path_abbreviate(dirs_home(), origin);
	struct error err = { 0 };
	int number = quarantine_put(dir, name, origin, command, &err);

	if (number >= 0) {
		autofree char *fix = xasprintf("nvx quarantine restore %d", number);

		notice_add(notices, NOTICE_ALWAYS, "quarantined", origin, fix,
			   "%s %s, so it was set aside after `%s`", shown, what, command);
		return true;
	}
	/* Under another name nothing runs it. */
	autofree char *inert = xasprintf("nvx-set-aside-%d-%s", (int)getpid(), name);
	bool renamed = renameat2(dir, name, dir, inert, RENAME_NOREPLACE) == 0;

	notice_add(notices, NOTICE_ALWAYS, "quarantine_failed", origin, NULL,
		   "%s %s, and could not be set aside (%s); %s%s", shown, what, err.text,
		   renamed ? "it is now named " : "look at it before you go on",
		   renamed ? inert : "");
	return renamed;
}

static char *describe(const struct change *change)
{
	const struct baseline_file *file = change->before ? change->before : change->after;
	enum mark_kind kind = file->rule->kind;

	if (!change->after)
		return xstrdup("was removed");
	if (change->keys)
		return xasprintf("%s %s%s", change->lost ? "no longer sets" : "has a new value for",
				 change->keys,
				 kind == MARK_SETTINGS ? ", which later commands would obey" : "");
	if (kind == MARK_SEALED)
		return xstrdup("cannot be looked into");
	return xasprintf("%s%s", change->before ? "was changed" : "is new",
			 kind == MARK_SECRET || kind == MARK_NOTED
				 ? ""
				 : ", and other programs obey it without asking");
}

static int open_folder_of(const struct rollback *rollback, const char *path)
{
	autofree char *folder = xstrndup(path, (size_t)(path_name(path) - path));

	return file_open_beneath(rollback->root, folder, O_PATH | O_DIRECTORY, 0, NULL);
}

/* A removal's time is that of the nearest folder above that is left. */
static time_t time_of(const struct rollback *rollback, const struct change *change)
{
	autofree char *path = path_join("/", change->path);
	struct stat st = { 0 };

	if (change->after)
		return change->after->changed;
	while (path_up(path) && fstatat(rollback->root, path + 1, &st, AT_EMPTY_PATH) < 0)
		;
	return st.st_ctime;
}

/* What this run found at its start may have been planted by another that was under way. */
static bool handled_by_another(const struct rollback *rollback, const char *path)
{
	array_each(held, rollback->others.items, rollback->others.len)
		if (held->number > rollback->before->last_held && path_within(path, held->origin))
			return true;
	return false;
}

/* Why @change is left as it is, though it is of a kind that is undone; else NULL. */
static const char *excuse(const struct rollback *rollback, const struct change *change)
{
	autofree char *path = path_join(rollback->before->root, change->path);
	enum mark_kind kind = (change->before ?: change->after)->rule->kind;
	bool is_new_repository = !change->before && str_eq(path_name(path), ".git");
	struct stat st;

	/* Where these can be written, a tool must not keep them by waiting. */
	if (rollback->was_long &&
	    !((rollback->before->flags & BASELINE_WRITABLE) &&
	      ((kind == MARK_GIT && !is_new_repository) || kind == MARK_POLICY)))
		return "; after so long a run it may be your own work, so it stays";
	if (time_of(rollback, change) > rollback->cutoff)
		return ", or since; it may be your own work, so it stays";
	if (change->before && handled_by_another(rollback, path))
		return "; another run at the same time has dealt with it";
	if (lstat(path, &st) == 0 && st.st_uid != geteuid() && !change->before)
		return "; it belongs to another user, so it stays";
	return NULL;
}

static void report(const struct rollback *rollback, const struct change *change, const char *why)
{
	const struct baseline_file *file = change->before ? change->before : change->after;
	autofree char *path = path_join(rollback->before->root, change->path);
	autofree char *shown = path_abbreviate(dirs_home(), path);
	autofree char *what = describe(change);
	bool is_grave = why || (file->rule->kind == MARK_GIT && !change->after);

	notice_add(rollback->notices, is_grave ? NOTICE_ALWAYS : NOTICE_WARNING, "file_changed",
		   path, NULL, "during `%s`, %s %s%s", rollback->before->command, shown, what,
		   why ?: "");
}

static void put_back(const struct rollback *rollback, const struct change *change)
{
	autofree char *path = path_join(rollback->before->root, change->path);
	autofree char *shown = path_abbreviate(dirs_home(), path);
	struct error err = { 0 };

	if (baseline_put_back(rollback->root, change->before, &err) < 0)
		notice_add(rollback->notices, NOTICE_ALWAYS, "not_put_back", path, NULL,
			   "%s could not be put back as it was before `%s`: %s", shown,
			   rollback->before->command, err.text);
	else if (!S_ISDIR(change->before->mode))
		notice_add(rollback->notices, NOTICE_ALWAYS, "put_back", path, NULL,
			   "%s was put back as it was before `%s`", shown,
			   rollback->before->command);
}

static void undo(const struct rollback *rollback, const struct change *change)
{
	autofree char *path = path_join(rollback->before->root, change->path);
	autofree char *what = describe(change);
	autoclose int dir = change->after ? open_folder_of(rollback, change->path) : -1;
	const char *name = path_name(path);

	/* It may have gone with the folder that held it. */
	if (dir >= 0 && faccessat(dir, name, F_OK, AT_SYMLINK_NOFOLLOW) == 0 &&
	    !rollback_set_aside(dir, name, path, rollback->before->command, what,
				rollback->notices))
		return;
	if (change->before)
		put_back(rollback, change);
}

/* Settings are for their folder, so nothing is left that would miss them. */
static bool went_with_folder(const struct rollback *rollback, const struct change *change)
{
	if (change->after || change->before->rule->kind != MARK_SETTINGS)
		return false;
	autoclose int dir = open_folder_of(rollback, change->path);

	return dir < 0;
}

static void act(struct rollback *rollback, const struct changes *changes)
{
	autofree const char **excuses = xcalloc(changes->len, sizeof(*excuses));
	struct error ignored = { 0 };

	if (quarantine_list(&rollback->others, &ignored) < 0)
		quarantine_clear(&rollback->others);
	/* All is decided first, since to move a file changes the time of its folder. */
	for (size_t i = 0; i < changes->len; i++)
		excuses[i] = changes->items[i].undo ? excuse(rollback, &changes->items[i]) : NULL;
	for (size_t i = 0; i < changes->len; i++) {
		if (went_with_folder(rollback, &changes->items[i]))
			continue;
		if (changes->items[i].undo && !excuses[i])
			undo(rollback, &changes->items[i]);
		else
			report(rollback, &changes->items[i], excuses[i]);
	}
}

/* Links and settings are not followed anew: a planted one must not get the user's files moved. */
static int take_again(struct baseline *after, struct inventory *inventory,
		      const struct baseline *before, const struct file_rules *rules,
		      struct error *err)
{
	array_each(file, before->files, before->count)
		if (file->rule == &rule_sealed)
			strv_add(&inventory->left_sealed, file->path);
	if (inventory_take(inventory, before->root, rules, INVENTORY_UNSEAL, err) < 0)
		return -1;
	array_each(file, before->files, before->count)
		if (file->reached && !file->path[file->mark_len])
			inventory_add(inventory,
				      &(struct mark){ file->path, file->rule, .reached = true });
	after->flags = before->flags;
	return baseline_take(after, inventory, err);
}

/* @job is NULL for a run that was killed. */
static void roll_back(const struct baseline *before, struct journal *journal,
		      const char *dir_cache_path, const struct job *job, struct notices *notices)
{
	autoclear(inventory) inventory = { .dir_cache_path = xstrdup(dir_cache_path) };
	autoclear(rollback) rollback = { before, notices, .root = -1 };
	autoclear(file_rules) rules = { 0 };
	autoclear(baseline) after = { 0 };
	autoclear(changes) changes = { 0 };
	struct error err = { 0 };
	time_t now = time(NULL), begun = now, beat = now;

	journal_times(journal, &begun, &beat);
	rollback.was_long = (before->flags & BASELINE_MAY_SERVE) &&
			    (job ? now : beat) - begun >= LONG_RUN_SECONDS;
	rollback.cutoff = job ? INT64_MAX : beat + BEAT_SLACK_SECONDS;
	file_rules_init(&rules, manager_layouts());
	if (take_again(&after, &inventory, before, &rules, &err) == 0 &&
	    (rollback.root = file_open_exact(before->root, O_PATH | O_DIRECTORY, &err)) >= 0)
		changes_find(&changes, before, &after);
	else if (err.code != ENOENT)
		notice_add(notices, NOTICE_ALWAYS, "not_checked", before->root, NULL,
			   "what `%s` wrote was not checked: %s", before->command, err.text);
	if (changes.len)
		act(&rollback, &changes);
	shadowing_check(&inventory, before, job, begun, notices);
	journal_end(journal);
}

void rollback_run(const struct baseline *before, struct journal *journal,
		  const char *dir_cache_path, struct job *job)
{
	roll_back(before, journal, dir_cache_path, job, &job->notices);
}

static void roll_back_journal(const char *name, struct notices *notices)
{
	struct journal journal = { 0 };
	autoclear(buf) notes = { 0 };
	autoclear(file_rules) rules = { 0 };
	autoclear(baseline) before = { 0 };
	struct error err = { 0 };

	if (!journal_adopt(&journal, name, &notes))
		return;
	file_rules_init(&rules, manager_layouts());
	if (baseline_load(&before, &notes, &rules, &err) == 0) {
		roll_back(&before, &journal, NULL, NULL, notices);
		return;
	}
	notice_add(notices, NOTICE_ALWAYS, "not_checked", NULL, NULL,
		   "a run was killed, and what it wrote cannot be checked by %s: %s", journal.path,
		   err.text);
	journal_end(&journal);
}

void rollback_abandoned(void)
{
	autoclear(strv) names = { 0 };
	autoclear(notices) notices = { 0 };

	journal_list(&names);
	strv_each(name, &names)
		roll_back_journal(name, &notices);
	array_each(notice, notices.items, notices.len)
		context_record_decision("quarantine", notice->event, notice->subject, NULL);
	report_announce(&notices);
}
