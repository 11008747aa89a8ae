#include "lib/sandbox/graft.h"

#include <fcntl.h>
#include <sys/stat.h>

int graft_new(const char *type, const char *const *options, unsigned flags, struct error *err)
{
	autoclose int context = fsopen(type, FSOPEN_CLOEXEC);
	int result = context;

	for (; result >= 0 && options && *options; options += 2)
		result = fsconfig(context, FSCONFIG_SET_STRING, options[0], options[1], 0);
	if (result < 0 || fsconfig(context, FSCONFIG_CMD_CREATE, NULL, NULL, 0) < 0 ||
	    (result = fsmount(context, FSMOUNT_CLOEXEC, flags)) < 0)
		return error_errno(err, "mount %s", type);
	return result;
}

static int restrict_tree(int tree, unsigned flags, unsigned depth)
{
	struct mount_attr attr = { .attr_set = flags };

	return mount_setattr(tree, "", AT_EMPTY_PATH | depth, &attr, sizeof(attr));
}

int graft_copy(int source, unsigned flags, struct error *err)
{
	autoclose int tree = open_tree(
		source, "", OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC | AT_EMPTY_PATH | AT_RECURSIVE);

	if (tree < 0 || restrict_tree(tree, flags, AT_RECURSIVE) < 0)
		return error_errno(err, "copy a mount");
	return take_fd(&tree);
}

int graft_attach(int tree, int point, struct error *err)
{
	if (move_mount(tree, "", point, "", MOVE_MOUNT_F_EMPTY_PATH | MOVE_MOUNT_T_EMPTY_PATH) < 0)
		return error_errno(err, "attach a mount");
	return 0;
}

int graft_seal(int tree, struct error *err)
{
	if (restrict_tree(tree, MOUNT_ATTR_RDONLY, 0) < 0)
		return error_errno(err, "make a mount read-only");
	return 0;
}

bool graft_is_dir(int fd)
{
	struct stat st;

	return fstat(fd, &st) == 0 && S_ISDIR(st.st_mode);
}
