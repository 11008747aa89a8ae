/* Giving a script parts of what the manager's sandbox has. */
#include <errno.h>
#include <sys/stat.h>

#include "launcher/scripts/script.h"
#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "lib/supervisor/share.h"

bool script_has(const struct script *script, enum mount_kind kind, const char *path)
{
	const struct mount *around = sandbox_plan_find(&script->plan, path);

	return around && (kind == MOUNT_WRITE ? mount_writes_host(around) : mount_is_bind(around));
}

bool script_share(struct script *script, enum mount_kind kind, const char *path)
{
	return script_has(script, kind, path) ||
	       share_path(manager_of(script), &script->plan, kind, path, ROLE_PACKAGE);
}

/* A mount needs its folder first. Nothing is made where the manager could not. */
void script_make_folder(struct script *script, const char *path)
{
	autoclose int exists = share_open(manager_of(script), path, O_PATH, NULL);
	autofree char *parent = path_parent(path);

	if (exists >= 0 || errno != ENOENT || !share_is_writable(manager_of(script), path))
		return;
	script_make_folder(script, parent);

	autoclose int dir = share_open(manager_of(script), parent, O_PATH, NULL);

	if (mkdirat(dir, path_name(path), 0777) == 0)
		strv_add(&script->all->made, path);
}

void script_share_all(struct script *script, enum mount_kind kind, const char *dir,
		      const char *const *names)
{
	for (; names && *names; names++) {
		autofree char *path = path_absolute(
			str_starts(*names, "../") ? script->package.folder : dir, *names);

		if (kind == MOUNT_WRITE)
			script_make_folder(script, path);
		script_share(script, kind, path);
	}
}

void script_plan_tidy(struct scripts *all)
{
	for (size_t i = all->made.len; i-- > 0;) {
		autofree char *parent = path_parent(all->made.items[i]);
		autoclose int dir = file_open_exact(parent, O_PATH, NULL);

		if (sandbox_plan_shows(&all->run->plan->sandbox, parent))
			unlinkat(dir, path_name(all->made.items[i]), AT_REMOVEDIR);
	}
	strv_clear(&all->made);
}
