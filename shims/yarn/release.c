#include "shims/yarn/release.h"

#include "lib/base/dirs.h"
#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "shims/config/formats.h"
#include "shims/direct.h"

/* Links are followed, as Yarn follows them. */
static void add_release(const char *settings_file, struct strv *releases)
{
	autofree char *real = realpath(settings_file, NULL);

	if (!real)
		return;
	autofree char *real_dir = path_parent(real);
	autofree char *dir = path_parent(settings_file);
	const struct config_format *format =
		str_ends(settings_file, ".yml") ? &yaml_format : &yarnrc_format;
	autojson cJSON *settings = layout_read(real_dir, path_name(real), format->parse);
	const char *release =
		json_string(settings, "yarn-path") ?: json_string(settings, "yarnPath");

	if (release && *release)
		strv_take(releases, path_absolute(dir, release));
}

static void add_releases_in(const char *dir, bool classic_too, struct strv *releases)
{
	autofree char *berrys = path_join(dir, ".yarnrc.yml");
	autofree char *classics = path_join(dir, ".yarnrc");

	add_release(berrys, releases);
	if (classic_too)
		add_release(classics, releases);
}

/* Add the releases that are named from @start up, the nearest first. */
static void list_releases(const char *start, bool classic_too, struct strv *releases)
{
	autofree char *dir = xstrdup(start);

	do {
		if (!str_eq(dir, dirs_home()))
			add_releases_in(dir, classic_too, releases);
	} while (path_up(dir));
}

bool yarn_release_is_installed(const struct job *job)
{
	const char *named = cmdline_option(&job->cmdline, "use-yarnrc");
	autofree char *extra = named ? path_absolute(job->cwd, named) : NULL;
	autoclear(strv) releases = { 0 };

	/* Yarn 1 looks for its release before it reads --cwd. */
	list_releases(job->cwd, true, &releases);
	if (!str_eq(job->cwd, job->project.cwd))
		list_releases(job->project.cwd, true, &releases);
	if (extra)
		add_release(extra, &releases);
	strv_each(release, &releases)
		if (direct_is_installed(release))
			return true;
	return false;
}

static enum yarn_generation of_major(unsigned long major)
{
	return !major ? YARN_UNKNOWN : major == 1 ? YARN_CLASSIC : YARN_BERRY;
}

static enum yarn_generation of_release(const char *release)
{
	const char *version = str_after(path_name(release), "yarn-");
	unsigned long major = version ? strtoul(version, NULL, 10) : 0;

	if (direct_is_installed(release))
		return YARN_UNKNOWN;
	if (major)
		return of_major(major);
	autoclose int file = open(release, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	char start[128] = "";

	/* Only the bundles of later Yarns begin with this. */
	return file >= 0 && read(file, start, sizeof(start) - 1) > 0 &&
			       strstr(start, "\n//prettier-ignore\n")
		       ? YARN_BERRY
		       : YARN_UNKNOWN;
}

enum yarn_generation yarn_generation(const struct job *job)
{
	enum yarn_generation installed = of_major(direct_major_version(job));
	bool is_berry = installed == YARN_BERRY;
	autoclear(strv) releases = { 0 };

	list_releases(is_berry ? job->project.cwd : job->cwd, !is_berry, &releases);
	add_releases_in(dirs_home(), !is_berry, &releases);
	if (cmdline_has(&job->cmdline, "use-yarnrc"))
		return YARN_UNKNOWN;
	if (!releases.len) {
		autofree char *pin = installed ? NULL : direct_pin(job);

		return pin ? of_major(strtoul(pin, NULL, 10)) : installed;
	}
	enum yarn_generation named = of_release(releases.items[0]);
	bool may_stay = getenv("YARN_IGNORE_PATH") || cmdline_has(&job->cmdline, "no-default-rc");

	/* The Yarns differ on which of several files stands. */
	for (size_t i = 1; i < releases.len; i++)
		if (of_release(releases.items[i]) != named)
			return YARN_UNKNOWN;
	return may_stay && named != installed ? YARN_UNKNOWN : named;
}

bool yarn_is_berry(const struct job *job)
{
	enum yarn_generation generation = yarn_generation(job);
	autofree char *settings =
		generation ? NULL : direct_nearest(job->project.cwd, ".yarnrc.yml");

	return generation == YARN_BERRY || (settings && !str_eq(settings, dirs_home()));
}
