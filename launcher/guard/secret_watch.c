#include "launcher/guard/secret_watch.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <sys/timerfd.h>

#include "launcher/guard/protect.h"
#include "launcher/guard/rollback.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "lib/base/tree.h"
#include "shims/intent.h"

/* To close an inotify descriptor takes the kernel some 10 ms, which a short run is spared. */
#define FIRST_TICK_NS 300000000

static const struct guarded_project *project_of(const struct secret_watch *watch, const char *path)
{
	array_each(guarded, watch->projects, watch->count)
		if (path_within(path, guarded->before.root))
			return guarded;
	return NULL;
}

static void hide_if_new(struct secret_watch *watch, const char *folder, const char *name,
			bool was_saved)
{
	struct job *job = watch->run->job;
	autofree char *path = path_join(folder, name);
	const struct guarded_project *guarded =
		file_rules_is_secret(name) ? project_of(watch, path) : NULL;
	struct error err = { 0 };
	struct stat st;

	if (!guarded || lstat(path, &st) < 0 || S_ISDIR(st.st_mode) ||
	    protect_may_read(job, guarded->before.root, path))
		return;
	const char *below = path_below(path, guarded->before.root);
	const struct baseline_file *was = baseline_find(&guarded->before, below);

	/* A scaffolder writes one of its own, and may come back to it. */
	if (was ? !was_saved && was->inode == st.st_ino && was->changed == st.st_ctime
		: intent_scaffolds(job))
		return;
	if (sandbox_hide(watch->run->sandbox, path, &err) == 0) {
		autofree char *fix = job_grant(job, "read", path);

		notice_add(&job->notices, NOTICE_IF_FAILED, "secret_hidden", path, fix,
			   "%s was hidden: it read as an empty file", below);
	} else if (err.code != ENOENT && err.code != EPIPE && access(path, F_OK) == 0) {
		notice_add(&job->notices, NOTICE_ALWAYS, "secret_exposed", path, NULL,
			   "%s was saved during the run, and stayed readable: %s", below, err.text);
	}
}

static void look_through(struct secret_watch *watch, const char *folder)
{
	autoclosedir DIR *stream = tree_open(AT_FDCWD, folder);

	for (struct dirent *entry; stream && (entry = tree_next(stream));)
		if (*entry->d_name == '.')
			hide_if_new(watch, folder, entry->d_name, false);
}

static bool on_changes(void *context)
{
	struct secret_watch *watch = context;
	char bytes[16384] __attribute__((aligned(__alignof__(struct inotify_event))));
	ssize_t len = read(watch->changes, bytes, sizeof(bytes));

	for (ssize_t at = 0; at < len;) {
		const struct inotify_event *event = (const struct inotify_event *)(bytes + at);

		if (event->mask & IN_Q_OVERFLOW) {
			strv_each(folder, &watch->folders)
				look_through(watch, folder);
		} else if (event->len && event->wd > 0 && (size_t)event->wd <= watch->folders.len) {
			hide_if_new(watch, watch->folders.items[event->wd - 1], event->name, true);
		}
		at += (ssize_t)(sizeof(*event) + event->len);
	}
	return true;
}

static void add_folder(struct secret_watch *watch, const char *folder)
{
	int id = inotify_add_watch(watch->changes, folder,
				   IN_CLOSE_WRITE | IN_MOVED_TO | IN_ONLYDIR | IN_DONT_FOLLOW);

	if (id < 0 && errno != ENOENT && errno != ENOTDIR)
		notice_add(
			&watch->run->job->notices, NOTICE_ALWAYS, "not_watched", NULL, NULL,
			"a .env saved during the run may have stayed readable: the system has no "
			"inotify watch to spare");
	if (id > 0 && (size_t)id > watch->folders.len) {
		strv_add(&watch->folders, folder);
		look_through(watch, folder);
	}
}

/* A .env belongs beside a manifest, or beside another. */
static void watch_folders(struct secret_watch *watch)
{
	const struct plan *plan = watch->run->plan;

	watch->changes = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
	array_each(inventory, plan->inventories, plan->inventory_count) {
		add_folder(watch, inventory->root);
		array_each(mark, inventory->marks, inventory->count) {
			autofree char *path = path_join(inventory->root, mark->path);

			if ((mark->secret || mark->rule->parse) && path_up(path))
				add_folder(watch, path);
		}
	}
	if (watch->changes >= 0)
		sandbox_watch(watch->run->sandbox, watch->changes, on_changes, watch);
}

static bool on_tick(void *context)
{
	struct secret_watch *watch = context;
	uint64_t ticks;

	if (read(watch->timer, &ticks, sizeof(ticks)) < 0)
		return true;
	if (!watch->ticks++ && sandbox_can(watch->run->sandbox, SANDBOX_MOUNT))
		watch_folders(watch);
	array_each(guarded, watch->projects, watch->count)
		journal_beat(&guarded->journal);
	/* Once a run is long, its length no longer matters. */
	return !(watch->projects->before.flags & BASELINE_MAY_SERVE) ||
	       watch->ticks <= LONG_RUN_SECONDS + 1;
}

int secret_watch_start(struct secret_watch *watch, struct error *err)
{
	const struct itimerspec times = { .it_interval.tv_sec = 1,
					  .it_value.tv_nsec = FIRST_TICK_NS };

	watch->timer = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC);
	if (watch->timer < 0 || timerfd_settime(watch->timer, 0, &times, NULL) < 0)
		return error_errno(err, "set a timer");
	sandbox_watch(watch->run->sandbox, watch->timer, on_tick, watch);
	return 0;
}

void secret_watch_stop(struct secret_watch *watch)
{
	cleanup_fd(&watch->timer);
	cleanup_fd(&watch->changes);
	strv_clear(&watch->folders);
}
