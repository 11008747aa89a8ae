#include "lib/project/project.h"

#include <sys/stat.h>

#include "lib/base/dirs.h"
#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "lib/base/tree.h"

/* A folder with more below it than this is not searched to the end, and so is not exposed. */
#define SEARCH_FOLDERS_MAX 512
#define FORMATS_MAX 8

static const char *const system_folders[] = {
	"/boot",	  "/boot/*",
	"/dev",		  "/etc",
	"/etc/*",	  "/home",
	"/media",	  "/mnt",
	"/opt",		  "/proc",
	"/proc/*",	  "/root",
	"/run",		  "/sys",
	"/sys/*",	  "/tmp",
	"/usr",		  "/usr/bin",
	"/usr/lib",	  "/usr/lib64",
	"/usr/local",	  "/usr/local/bin",
	"/usr/local/lib", "/usr/sbin",
	"/usr/share",	  "/usr/local/sbin",
	"/var",		  "/var/lib",
	"/var/log",	  "/var/tmp",
	"/dev/shm",	  NULL,
};

/* Each manifest format once. */
struct formats {
	const struct manifest_format *items[FORMATS_MAX];
	size_t len;
};

static struct formats formats_of(const struct project_layout *const *layouts)
{
	struct formats formats = { 0 };

	for (; *layouts && formats.len < FORMATS_MAX; layouts++) {
		size_t i = 0;

		while (i < formats.len && formats.items[i] != (*layouts)->manifest)
			i++;
		if (i == formats.len)
			formats.items[formats.len++] = (*layouts)->manifest;
	}
	return formats;
}

bool project_is_common_ground(const char *dir)
{
	struct stat st;

	/* Folders that everybody writes to are sticky. */
	return path_within(dirs_home(), dir) || str_matches(dir, system_folders) ||
	       (stat(dir, &st) == 0 && (st.st_mode & S_ISVTX));
}

static bool is_workspace(const char *dir, const struct manifest_format *format)
{
	return format->workspace_file && file_exists_in(dir, format->workspace_file);
}

static bool lists_member(const char *dir, const struct manifest_format *format, const char *member)
{
	autoclear(strv) patterns = { 0 };

	format->members(dir, &patterns);
	return layout_covers(&patterns, path_below(member, dir));
}

static void move_root(struct project *project, const char *dir)
{
	free(project->root);
	project->root = xstrdup(dir);
	project->has_manifest = true;
}

/*
 * Widen the root to @dir if it is the root's workspace, and say whether to look further up.
 * A repository is part of a workspace around it only if the workspace names it.
 */
static bool widen(struct project *project, const char *dir, const struct manifest_format *format)
{
	bool claims_all = is_workspace(dir, format);

	if (!claims_all && !file_exists_in(dir, format->name))
		return true;
	if ((claims_all && !project->repository) || lists_member(dir, format, project->root)) {
		move_root(project, dir);
		free(take_ptr(&project->repository));
	}
	return !claims_all;
}

/* Take @dir as the root if it has a manifest, and say whether to look further up. */
static bool try_root(struct project *project, const char *dir, const struct formats *formats,
		     const struct manifest_format **found)
{
	array_each(format, formats->items, formats->len) {
		bool claims_all = is_workspace(dir, *format);

		if (claims_all || file_exists_in(dir, (*format)->name)) {
			move_root(project, dir);
			*found = *format;
			return !claims_all;
		}
	}
	return true;
}

static void climb(struct project *project, const struct formats *formats)
{
	autofree char *dir = xstrdup(project->cwd);
	const struct manifest_format *format = NULL;
	bool looking = true;

	for (; (looking || !project->repository) && !project_is_common_ground(dir); path_up(dir)) {
		if (looking)
			looking = format ? widen(project, dir, format)
					 : try_root(project, dir, formats, &format);
		if (project->repository || !file_exists_in(dir, ".git"))
			continue;
		project->repository = xstrdup(dir);
		if (!project->root) {
			project->root = xstrdup(dir);
			return;
		}
	}
}

static void add_subfolders(const char *dir, struct strv *folders)
{
	autoclosedir DIR *stream = tree_open(AT_FDCWD, dir);

	for (struct dirent *entry; stream && (entry = tree_next(stream));)
		if (entry->d_type == DT_DIR && entry->d_name[0] != '.' &&
		    !str_eq(entry->d_name, "node_modules") && folders->len <= SEARCH_FOLDERS_MAX)
			strv_take(folders, path_join(dir, entry->d_name));
}

/* Other projects may be in any language, so these are not the layouts' to name. */
bool project_has_sign(const char *dir)
{
	static const char *const signs[] = {
		".git",	      "package.json", "pyproject.toml",
		"Cargo.toml", "go.mod",	      "composer.json",
		"Gemfile",    "pom.xml",      "requirements.txt",
		".hg",	      NULL,
	};

	for (const char *const *sign = signs; *sign; sign++)
		if (file_exists_in(dir, *sign))
			return true;
	return false;
}

static bool holds_projects(const char *dir)
{
	autoclear(strv) folders = { 0 };

	add_subfolders(dir, &folders);
	for (size_t i = 0; i < folders.len; i++) {
		if (i == SEARCH_FOLDERS_MAX || project_has_sign(folders.items[i]))
			return true;
		add_subfolders(folders.items[i], &folders);
	}
	return false;
}

/* A manifest outside any repository, beside repositories that it does not list: a stray one. */
static bool is_stray(const char *root, const struct formats *formats)
{
	autoclear(strv) folders = { 0 };

	add_subfolders(root, &folders);
	strv_each(folder, &folders) {
		bool foreign = file_exists_in(folder, ".git");

		array_each(format, formats->items, formats->len)
			foreign = foreign && !lists_member(root, *format, folder);
		if (foreign)
			return true;
	}
	return false;
}

bool project_is_private(const char *dir)
{
	const char *below = path_below(dir, dirs_home());

	return str_starts(below, ".") || str_eq(below, "bin");
}

int project_find(struct project *project, const char *cwd,
		 const struct project_layout *const *layouts, struct error *err)
{
	struct formats formats = formats_of(layouts);

	if (*cwd != '/')
		return error_set(err, "%s is not an absolute path", cwd);
	*project = (struct project){ .cwd = dirs_resolve(cwd) };
	climb(project, &formats);
	if (project->root && !project->repository && is_stray(project->root, &formats)) {
		free(take_ptr(&project->root));
		project->has_manifest = false;
	}
	if (!project->root && !project_is_common_ground(project->cwd) &&
	    !project_is_private(project->cwd) && !holds_projects(project->cwd))
		project->root = xstrdup(project->cwd);
	return 0;
}

int project_check_above(const struct project *project, const struct manifest_format *format,
			struct error *err)
{
	autofree char *dir = xstrdup(project->root);

	while (project->has_manifest && path_up(dir) && !project_is_common_ground(dir)) {
		autojson cJSON *manifest = layout_load(dir, format->name, format->parse, err);

		if (!manifest && *err->text)
			return -1;
	}
	return 0;
}

void project_clear(struct project *project)
{
	free(project->cwd);
	free(project->root);
	free(project->repository);
	*project = (struct project){ 0 };
}
