#include "launcher/verify/installed.h"

#include <errno.h>
#include <string.h>

#include "lib/base/dirs.h"
#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/tree.h"
#include "shims/package_files.h"

static char *link_target(const struct staged *staged, const char *package)
{
	autofree char *real = dirs_resolve(package);
	const char *below = path_below(real, staged->root);

	if (below && !strstr(real + strlen(staged->root), "/" PACKAGES_FOLDER "/"))
		return path_join(staged->copy, below);
	return take_ptr(&real);
}

/* Mirror @folder, which is relative to both trees. Its scopes are added to @scopes, if given. */
static int mirror(const struct staged *staged, int copy, const char *folder, struct strv *scopes,
		  struct error *err)
{
	autofree char *source = path_absolute(staged->root, folder);
	autoclosedir DIR *stream = tree_open(AT_FDCWD, source);

	if (!stream)
		return error_errno(err, "open %s", source);

	autoclose int links = file_make_dirs_beneath(copy, folder, 0755, err);

	if (links < 0)
		return -1;
	for (const struct dirent *entry; (entry = tree_next(stream));) {
		if (scopes && entry->d_name[0] == '@' && entry->d_type == DT_DIR) {
			strv_take(scopes, path_join(folder, entry->d_name));
			continue;
		}

		autofree char *package = path_join(source, entry->d_name);
		autofree char *led = entry->d_type == DT_LNK ? link_target(staged, package) : NULL;

		/* What is staged there stands. */
		if (symlinkat(led ? led : package, links, entry->d_name) < 0 && errno != EEXIST)
			return error_errno(err, "link %s", package);
	}
	return 0;
}

int installed_link(const struct staged *staged, struct strv *folders, struct error *err)
{
	autoclose int copy = file_open_exact(staged->copy, O_PATH | O_DIRECTORY, err);
	autoclear(strv) scopes = { 0 };

	if (copy < 0)
		return -1;
	strv_each(package, &staged->packages) {
		autofree char *folder = path_join(package, PACKAGES_FOLDER);
		autofree char *source = path_absolute(staged->root, folder);

		/* Contained code can make a link, so none chooses what is shown. */
		autoclose int exists = file_open_exact(source, O_PATH | O_DIRECTORY, NULL);

		if (exists < 0)
			continue;
		if (mirror(staged, copy, folder, &scopes, err) < 0)
			return -1;
		strv_add(folders, source);
	}
	strv_each(scope, &scopes)
		if (mirror(staged, copy, scope, NULL, err) < 0)
			return -1;
	return 0;
}
