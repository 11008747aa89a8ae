#include "lib/project/link_targets.h"

#include <errno.h>
#include <limits.h>
#include <sys/stat.h>

#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "lib/base/tree.h"

#define LINKS_MAX 40
#define FOLDER_DEPTH_MAX 3

static void follow_links_in(struct inventory *inventory, const char *folder, int depth);

/* Installed packages are the command's to change, and the project as a whole cannot be held. */
static bool mark_place(struct inventory *inventory, const char *path, const struct mark *like,
		       unsigned type)
{
	const char *below = path_below(path, inventory->root);
	const struct mark *around = below ? inventory_covering(inventory, below) : NULL;
	bool takes_folder = file_rules_protects(like->rule->kind);

	if (!below || !*below || (type == DT_DIR && !takes_folder))
		return false;
	if (around && like->secret && str_eq(around->path, below))
		inventory_find(inventory, below)->secret = true;
	if (around)
		return false;
	inventory_add(inventory,
		      &(struct mark){ (char *)below, like->rule, type, like->secret, true });
	return true;
}

/* Mark each link on the way to the absolute @path, and its end or the first part that is missing.
 */
static void follow(struct inventory *inventory, const char *path, const struct mark *like)
{
	autofree char *done = xstrdup("/");
	autofree char *todo = xstrdup(path);
	struct stat st = { 0 };
	int links = 0;

	for (char *rest = todo; rest;) {
		autofree char *next = path_absolute(done, strsep(&rest, "/"));
		char text[PATH_MAX] = "";

		if (lstat(next, &st) < 0) {
			if (errno == ENOENT)
				mark_place(inventory, next, like, DT_UNKNOWN);
			return;
		}
		if (!S_ISLNK(st.st_mode)) {
			free(done);
			done = take_ptr(&next);
			continue;
		}
		if (links++ == LINKS_MAX || readlink(next, text, sizeof(text) - 1) < 0)
			return;
		mark_place(inventory, next, like, DT_LNK);
		if (*text == '/')
			done[1] = '\0';
		rest = xasprintf("%s%s%s", text, rest ? "/" : "", rest ? rest : "");
		free(todo);
		todo = rest;
	}
	if (mark_place(inventory, done, like, IFTODT(st.st_mode)) && S_ISDIR(st.st_mode) &&
	    like->rule != &rule_git)
		follow_links_in(inventory, done, 0);
}

static void follow_links_in(struct inventory *inventory, const char *folder, int depth)
{
	autoclosedir DIR *stream = tree_open(AT_FDCWD, folder);

	for (struct dirent *entry; stream && (entry = tree_next(stream));) {
		autofree char *path = path_join(folder, entry->d_name);

		if (entry->d_type == DT_LNK)
			follow(inventory, path, &(struct mark){ .rule = &rule_reached });
		else if (entry->d_type == DT_DIR && depth < FOLDER_DEPTH_MAX &&
			 !str_in(entry->d_name, UNWATCHED_FOLDERS))
			follow_links_in(inventory, path, depth + 1);
	}
}

void link_targets_links(struct inventory *inventory)
{
	autofree struct mark *found = xcalloc(inventory->count + 1, sizeof(*found));
	size_t count = 0;

	/* A copy, since the list moves as it grows. */
	array_each(mark, inventory->marks, inventory->count)
		found[count++] = *mark;
	array_each(mark, found, count) {
		autofree char *path = path_join(inventory->root, mark->path);

		if (mark->type == DT_LNK)
			follow(inventory, path, mark);
		else if (mark->type == DT_DIR && file_rules_protects(mark->rule->kind) &&
			 mark->rule != &rule_git && mark->rule != &rule_sealed)
			follow_links_in(inventory, path, 0);
	}
}

void link_targets_repository(struct inventory *inventory, const struct repository *repository)
{
	const struct mark store = { .rule = &rule_git }, obeyed = { .rule = &rule_reached };

	if (repository->pointed_at)
		follow(inventory, repository->pointed_at, &store);
	if (!repository->store)
		return;
	autofree char *config = path_join(repository->store, "config");

	follow(inventory, repository->store, &store);
	follow(inventory, config, &obeyed);
	strv_each(path, &repository->obeyed)
		follow(inventory, path, &obeyed);
	follow(inventory, repository->hooks, &obeyed);
	follow_links_in(inventory, repository->hooks, 0);
}
