#include "launcher/guard/settle.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

#include "launcher/decision.h"
#include "launcher/guard/bins.h"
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

struct settling {
	const struct baseline *before;
	struct notices *notices;
	int root;
	bool was_long;
	time_t cutoff; /* What changed after this is not the run's. */
	struct quarantine others; /* Read only when something has changed. */
};

static void settling_clear(struct settling *settling)
{
	cleanup_fd(&settling->root);
	quarantine_clear(&settling->others);
}

bool settle_set_aside(int dir, const char *name, const char *origin, const char *command,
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
	const struct kept *file = change->before ? change->before : change->after;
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

static int open_folder_of(const struct settling *settling, const char *path)
{
	autofree char *folder = xstrndup(path, (size_t)(path_name(path) - path));

	return file_open_beneath(settling->root, folder, O_PATH | O_DIRECTORY, 0, NULL);
}

/* A removal's time is that of the nearest folder above that is left. */
static time_t time_of(const struct settling *settling, const struct change *change)
{
	autofree char *path = path_join("/", change->path);
	struct stat st = { 0 };

	if (change->after)
		return change->after->changed;
	while (path_up(path) && fstatat(settling->root, path + 1, &st, AT_EMPTY_PATH) < 0)
		;
	return st.st_ctime;
}

/* What this run found at its start may have been planted by another that was under way. */
static bool settled_by_another(const struct settling *settling, const char *path)
{
	array_each(held, settling->others.items, settling->others.len)
		if (held->number > settling->before->last_held && path_within(path, held->origin))
			return true;
	return false;
}

/* Why @change is left as it is, though it is of a kind that is undone; else NULL. */
static const char *excuse(const struct settling *settling, const struct change *change)
{
	autofree char *path = path_join(settling->before->root, change->path);
	enum mark_kind kind = (change->before ?: change->after)->rule->kind;
	bool is_new_repository = !change->before && str_eq(path_name(path), ".git");
	struct stat st;

	/* Where these can be written, a tool must not keep them by waiting. */
	if (settling->was_long &&
	    !((settling->before->flags & BASELINE_WRITABLE) &&
	      ((kind == MARK_GIT && !is_new_repository) || kind == MARK_POLICY)))
		return "; after so long a run it may be your own work, so it stays";
	if (time_of(settling, change) > settling->cutoff)
		return ", or since; it may be your own work, so it stays";
	if (change->before && settled_by_another(settling, path))
		return "; another run at the same time has dealt with it";
	if (lstat(path, &st) == 0 && st.st_uid != geteuid() && !change->before)
		return "; it belongs to another user, so it stays";
	return NULL;
}

static void report(const struct settling *settling, const struct change *change, const char *why)
{
	const struct kept *file = change->before ? change->before : change->after;
	autofree char *path = path_join(settling->before->root, change->path);
	autofree char *shown = path_abbreviate(dirs_home(), path);
	autofree char *what = describe(change);
	bool is_grave = why || (file->rule->kind == MARK_GIT && !change->after);

	notice_add(settling->notices, is_grave ? NOTICE_ALWAYS : NOTICE_WARNING, "file_changed",
		   path, NULL, "during `%s`, %s %s%s", settling->before->command, shown, what,
		   why ?: "");
}

static void put_back(const struct settling *settling, const struct change *change)
{
	autofree char *path = path_join(settling->before->root, change->path);
	autofree char *shown = path_abbreviate(dirs_home(), path);
	struct error err = { 0 };

	if (baseline_put_back(settling->root, change->before, &err) < 0)
		notice_add(settling->notices, NOTICE_ALWAYS, "not_put_back", path, NULL,
			   "%s could not be put back as it was before `%s`: %s", shown,
			   settling->before->command, err.text);
	else if (!S_ISDIR(change->before->mode))
		notice_add(settling->notices, NOTICE_ALWAYS, "put_back", path, NULL,
			   "%s was put back as it was before `%s`", shown,
			   settling->before->command);
}

static void undo(const struct settling *settling, const struct change *change)
{
	autofree char *path = path_join(settling->before->root, change->path);
	autofree char *what = describe(change);
	autoclose int dir = change->after ? open_folder_of(settling, change->path) : -1;
	const char *name = path_name(path);

	/* It may have gone with the folder that held it. */
	if (dir >= 0 && faccessat(dir, name, F_OK, AT_SYMLINK_NOFOLLOW) == 0 &&
	    !settle_set_aside(dir, name, path, settling->before->command, what, settling->notices))
		return;
	if (change->before)
		put_back(settling, change);
}

/* Settings are for their folder, so nothing is left that would miss them. */
static bool went_with_folder(const struct settling *settling, const struct change *change)
{
	if (change->after || change->before->rule->kind != MARK_SETTINGS)
		return false;
	autoclose int dir = open_folder_of(settling, change->path);

	return dir < 0;
}

static void act(struct settling *settling, const struct changes *changes)
{
	autofree const char **excuses = xcalloc(changes->len, sizeof(*excuses));
	struct error ignored = { 0 };

	if (quarantine_list(&settling->others, &ignored) < 0)
		quarantine_clear(&settling->others);
	/* All is decided first, since to move a file changes the time of its folder. */
	for (size_t i = 0; i < changes->len; i++)
		excuses[i] = changes->items[i].undo ? excuse(settling, &changes->items[i]) : NULL;
	for (size_t i = 0; i < changes->len; i++) {
		if (went_with_folder(settling, &changes->items[i]))
			continue;
		if (changes->items[i].undo && !excuses[i])
			undo(settling, &changes->items[i]);
		else
			report(settling, &changes->items[i], excuses[i]);
	}
}

/* Links and settings are not followed anew: a planted one must not get the user's files moved. */
static int take_again(struct baseline *after, struct survey *survey, const struct baseline *before,
		      const struct rules *rules, struct error *err)
{
	array_each(file, before->files, before->count)
		if (file->rule == &rule_sealed)
			strv_add(&survey->left_sealed, file->path);
	if (survey_take(survey, before->root, rules, SURVEY_UNSEAL, err) < 0)
		return -1;
	array_each(file, before->files, before->count)
		if (file->reached && !file->path[file->mark_len])
			survey_add(survey,
				   &(struct mark){ file->path, file->rule, .reached = true });
	after->flags = before->flags;
	return baseline_take(after, survey, err);
}

/* @job is NULL for a run that was killed. */
static void settle(const struct baseline *before, struct journal *journal, const char *memo_path,
		   const struct job *job, struct notices *notices)
{
	autoclear(survey) survey = { .memo_path = xstrdup(memo_path) };
	autoclear(settling) settling = { before, notices, .root = -1 };
	autoclear(rules) rules = { 0 };
	autoclear(baseline) after = { 0 };
	autoclear(changes) changes = { 0 };
	struct error err = { 0 };
	time_t now = time(NULL), begun = now, beat = now;

	journal_times(journal, &begun, &beat);
	settling.was_long = (before->flags & BASELINE_MAY_SERVE) &&
			    (job ? now : beat) - begun >= LONG_RUN_SECONDS;
	settling.cutoff = job ? INT64_MAX : beat + BEAT_SLACK_SECONDS;
	rules_init(&rules, manager_layouts());
	if (take_again(&after, &survey, before, &rules, &err) == 0 &&
	    (settling.root = file_open_exact(before->root, O_PATH | O_DIRECTORY, &err)) >= 0)
		changes_find(&changes, before, &after);
	else if (err.code != ENOENT)
		notice_add(notices, NOTICE_ALWAYS, "not_checked", before->root, NULL,
			   "what `%s` wrote was not checked: %s", before->command, err.text);
	if (changes.len)
		act(&settling, &changes);
	bins_check(&survey, before, job, begun, notices);
	journal_end(journal);
}

void settle_run(const struct baseline *before, struct journal *journal, const char *memo_path,
		struct job *job)
{
	settle(before, journal, memo_path, job, &job->notices);
}

static void settle_journal(const char *name, struct notices *notices)
{
	struct journal journal = { 0 };
	autoclear(buf) notes = { 0 };
	autoclear(rules) rules = { 0 };
	autoclear(baseline) before = { 0 };
	struct error err = { 0 };

	if (!journal_adopt(&journal, name, &notes))
		return;
	rules_init(&rules, manager_layouts());
	if (baseline_load(&before, &notes, &rules, &err) == 0) {
		settle(&before, &journal, NULL, NULL, notices);
		return;
	}
	notice_add(notices, NOTICE_ALWAYS, "not_checked", NULL, NULL,
		   "a run was killed, and what it wrote cannot be checked by %s: %s", journal.path,
		   err.text);
	journal_end(&journal);
}

void settle_abandoned(void)
{
	autoclear(strv) names = { 0 };
	autoclear(notices) notices = { 0 };

	journal_list(&names);
	strv_each(name, &names)
		settle_journal(name, &notices);
	array_each(notice, notices.items, notices.len)
		decision_record("quarantine", notice->event, notice->subject, NULL);
	report_announce(&notices);
}
