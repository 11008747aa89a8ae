#include "shims/npm/log.h"

#include <sys/stat.h>

#include "lib/base/dirs.h"
#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "lib/base/tree.h"
#include "lib/store/sweep.h"
#include "shims/npm/npm.h"

#define LOG_MAX ((size_t)64 << 20)
#define LOG_NAME "[0-9]*Z-debug-[0-9].log"

static bool later(const struct timespec *a, const struct timespec *b)
{
	return a->tv_sec != b->tv_sec ? a->tv_sec > b->tv_sec : a->tv_nsec > b->tv_nsec;
}

/* Of nested commands, the outermost ends last. */
static char *last_written(int logs, time_t since)
{
	autoclosedir DIR *stream = tree_open(logs, ".");
	struct timespec latest = { .tv_sec = since };
	char *name = NULL;
	struct stat st;

	for (struct dirent *entry; stream && (entry = tree_next(stream));) {
		if (entry->d_type != DT_REG || !str_matches(entry->d_name, WORDS(LOG_NAME)) ||
		    fstatat(logs, entry->d_name, &st, AT_SYMLINK_NOFOLLOW) < 0 ||
		    !later(&st.st_mtim, &latest))
			continue;
		latest = st.st_mtim;
		free(name);
		name = xstrdup(entry->d_name);
	}
	return name;
}

static void keep(struct job *job, int logs, const char *name, const char *what)
{
	autofree char *folder = path_join(dirs_cache(), sweep_folders[SWEEP_LOGS]);
	autofree char *path = path_join(folder, name);
	autoclear(buf) text = { 0 };
	struct error err = { 0 };

	if (file_read_inside(logs, name, LOG_MAX, &text, NULL) < 0)
		return;
	autoclose int kept = file_make_dirs(folder, 0700, &err);

	if (kept >= 0 && file_replace(kept, name, buf_str(&text), text.len, 0600, &err) == 0)
		notice_add(&job->notices, NOTICE_WARNING, "log_kept", path, NULL,
			   "npm's %s is at %s", what, path);
	else
		notice_add(&job->notices, NOTICE_WARNING, "log_lost", NULL, NULL,
			   "npm's %s is lost: %s", what, err.text);
}

void log_keep(struct config_run *run)
{
	struct job *job = run->job;

	if (job->cmdline.manager != &npm_manager ||
	    !(run->failed || cmdline_has(&job->cmdline, "timing")))
		return;

	autoclose int logs = file_open_beneath(run->slot, "data/" NPM_CACHE "/_logs",
					       O_PATH | O_DIRECTORY, 0, NULL);
	autofree char *name = logs < 0 ? NULL : last_written(logs, run->began);
	autoclear(buf) text = { 0 };

	/* A runner's log says nothing of why the tool that it ran failed. */
	if (!name || file_read_inside(logs, name, LOG_MAX, &text, NULL) < 0 ||
	    (run->failed && !strstr(buf_str(&text), " error A complete log")))
		return;

	int stamp = (int)(strstr(name, "debug-") - name);
	autofree char *report = xasprintf("%.*seresolve-report.txt", stamp, name);
	autofree char *timing = xasprintf("%.*stiming.json", stamp, name);

	keep(job, logs, report, "report");
	keep(job, logs, timing, "timing");
	keep(job, logs, name, "log");
}
