#include "lib/init/mount_api.h"

#include <fcntl.h>
#include <sys/stat.h>

/* The kernel's values, which older headers lack. */
enum {
	FSOPEN_CLOEXEC = 1,
	FSMOUNT_CLOEXEC = 1,
	FSCONFIG_SET_STRING = 1,
	FSCONFIG_CMD_CREATE = 6,
	OPEN_TREE_CLONE = 1,
	MOVE_MOUNT_EMPTY_PATHS = 0x04 | 0x40,
	RECURSIVE = 0x8000,
};

struct mount_attr {
	uint64_t attr_set, attr_clr, propagation, userns_fd;
};

int mount_api_new(const char *type, const char *const *options, unsigned flags, struct error *err)
{
	autoclose int context = KERNEL_CALL(fsopen, type, FSOPEN_CLOEXEC);
	int result = context;

	for (; result >= 0 && options && *options; options += 2)
		result = KERNEL_CALL(fsconfig, context, FSCONFIG_SET_STRING, options[0], options[1],
				     0);
	if (result < 0 || KERNEL_CALL(fsconfig, context, FSCONFIG_CMD_CREATE, NULL, NULL, 0) < 0 ||
	    (result = KERNEL_CALL(fsmount, context, FSMOUNT_CLOEXEC, flags)) < 0)
		return error_errno(err, "mount %s", type);
	return result;
}

static int restrict_tree(int tree, unsigned flags, unsigned depth)
{
	struct mount_attr attr = { .attr_set = flags };

	return KERNEL_CALL(mount_setattr, tree, "", AT_EMPTY_PATH | depth, &attr, sizeof(attr));
}

int mount_api_copy(int source, unsigned flags, struct error *err)
{
	autoclose int tree = KERNEL_CALL(open_tree, source, "",
					 OPEN_TREE_CLONE | O_CLOEXEC | AT_EMPTY_PATH | RECURSIVE);

	if (tree < 0 || restrict_tree(tree, flags, RECURSIVE) < 0)
		return error_errno(err, "copy a mount");
	return take_fd(&tree);
}

int mount_api_attach(int tree, int point, struct error *err)
{
	if (KERNEL_CALL(move_mount, tree, "", point, "", MOVE_MOUNT_EMPTY_PATHS) < 0)
		return error_errno(err, "attach a mount");
	return 0;
}

int mount_api_seal(int tree, struct error *err)
{
	if (restrict_tree(tree, MOUNT_API_RDONLY, 0) < 0)
		return error_errno(err, "make a mount read-only");
	return 0;
}

bool mount_api_is_dir(int fd)
{
	struct stat st;

	return fstat(fd, &st) == 0 && S_ISDIR(st.st_mode);
}
