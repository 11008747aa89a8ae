/* However wide a grant or a project is, contained code gets no hold on nvx itself. */

#include "launcher/stage.h"
#include "lib/base/dirs.h"
#include "lib/base/file.h"
#include "lib/base/path.h"
#include "lib/base/str.h"

static bool is_writable(const struct sandbox_plan *sandbox, const char *path)
{
	const struct mount *mount = sandbox_plan_find(sandbox, path);

	return mount && mount->kind == MOUNT_WRITE && sandbox_plan_shows(sandbox, path);
}

static int refuse_grants_within(const struct sandbox_plan *sandbox, const char *folder,
				bool reading_too, struct error *err)
{
	array_each(mount, sandbox->mounts, sandbox->mount_count)
		if (mount->role == ROLE_GRANT && path_within(mount->target, folder) &&
		    (reading_too || mount->kind == MOUNT_WRITE))
			return error_exit(err, STATUS_REFUSED,
					  "%s is nvx's own, and cannot be granted", mount->target);
	return 0;
}

static int plan_self_protect(struct plan *plan, struct error *err)
{
	struct sandbox_plan *sandbox = &plan->sandbox;
	autofree char *programs = path_join(dirs_prefix(), "libexec/nvx");
	autofree char *hooks = path_join(dirs_prefix(), "share/nvx");
	const struct {
		const char *path;
		enum mount_kind kind;
		bool made_if_absent;
	} folders[] = {
		{ dirs_state(), MOUNT_HIDE, true },  { dirs_cache(), MOUNT_HIDE, true },
		{ dirs_config(), MOUNT_READ, true }, { "/etc/nvx", MOUNT_READ, false },
		{ programs, MOUNT_READ, false },     { hooks, MOUNT_READ, false },
	};

	array_each(folder, folders, ARRAY_LEN(folders)) {
		bool hide = folder->kind == MOUNT_HIDE;

		if (refuse_grants_within(sandbox, folder->path, hide, err) < 0)
			return -1;
		if ((hide ? sandbox_plan_shows(sandbox, folder->path)
			  : is_writable(sandbox, folder->path)) &&
		    (folder->made_if_absent || file_is_dir(folder->path)))
			sandbox_plan_mount(sandbox, folder->kind, folder->path, NULL,
					   ROLE_NVX_FOLDER);
	}
	return 0;
}

/* What is absent could be made from inside. */
static int prepare_self_protect(struct run *run, void **state, struct error *err)
{
	const struct sandbox_plan *sandbox = &run->plan->sandbox;

	(void)state;
	array_each(mount, sandbox->mounts, sandbox->mount_count) {
		if (mount->role != ROLE_NVX_FOLDER)
			continue;
		autoclose int folder = file_make_dirs(mount->target, 0700, err);

		if (folder < 0)
			return -1;
	}
	return 0;
}

static int start_self_protect(struct run *run, void **state, struct error *err)
{
	const struct sandbox_plan *sandbox = &run->plan->sandbox;

	(void)state;
	array_each(mount, sandbox->mounts, sandbox->mount_count)
		if (mount->role == ROLE_NVX_FOLDER && !sandbox_can(run->sandbox, SANDBOX_MOUNT))
			return error_exit(
				err, STATUS_REFUSED,
				"the project or a grant takes in %s, which is nvx's own, and "
				"the Landlock tier cannot carve it out; grant a narrower path, or move it with an XDG variable",
				mount->target);
	return 0;
}

const struct stage self_protect_stage = {
	.plan = plan_self_protect,
	.prepare = prepare_self_protect,
	.start = start_self_protect,
};
