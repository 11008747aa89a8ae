#include "lib/policy/search.h"

#include <errno.h>
#include <sys/stat.h>

#include "lib/base/dirs.h"
#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "lib/store/activation.h"

/* Of two in one folder, the later has the last word. */
static const char *const project_files[] = { POLICY_PROJECT_JSON, POLICY_PROJECT_FILE, NULL };

char *files_user_path(void)
{
	return path_join(dirs_config(), "config.ini");
}

static int unreadable(struct error *err)
{
	error_wrap(err, "cannot load the settings");
	return error_default(err, STATUS_BAD_CONFIG);
}

/* Takes @bytes. */
static int add_source(struct policy *policy, const char *path, const char *base, struct buf *bytes,
		      struct error *err)
{
	struct policy_file *source = xcalloc(1, sizeof(*source));

	*source = (struct policy_file){ .path = xstrdup(path),
					.base = xstrdup(base),
					.bytes = *bytes };
	*bytes = (struct buf){ 0 };
	*array_push(policy->sources, policy->source_count) = source;
	return policy_file_parse(source, err);
}

int files_read_config(struct policy *policy, const char *path, const struct policy_query *query,
		      struct error *err)
{
	autoclear(buf) bytes = { 0 };
	struct stat st;

	/* A link to nothing is a file that was meant to be read, so it is an error below. */
	if (lstat(path, &st) < 0 && (errno == ENOENT || errno == ENOTDIR))
		return 0;
	if (file_read(AT_FDCWD, path, SOURCE_MAX_BYTES, &bytes, err) < 0)
		return unreadable(err);
	return add_source(policy, path, query->root ? query->root : query->cwd, &bytes, err);
}

static int read_project_file(struct policy *policy, const char *folder, const char *name,
			     const char *root, struct error *err)
{
	autofree char *path = path_join(folder, name);
	autoclear(buf) bytes = { 0 };
	struct stat st;

	if (lstat(path, &st) < 0)
		return 0;

	/* Anyone can leave a file in a shared folder such as /tmp. */
	if (!path_within(folder, root) && st.st_uid != geteuid() && st.st_uid != 0)
		return 0;

	/* A link could read a secret into an error, or lead to where contained code writes. */
	if (!S_ISREG(st.st_mode))
		return error_exit(err, STATUS_BAD_CONFIG,
				  "%s must be a plain file, not a link or a folder", path);

	autoclose int fd = file_open_exact(path, O_RDONLY | O_NONBLOCK, err);

	if (fd < 0 || file_read_fd(fd, path, SOURCE_MAX_BYTES, &bytes, err) < 0)
		return unreadable(err);
	return add_source(policy, path, folder, &bytes, err);
}

static const char *innermost(const struct policy_query *query)
{
	return !query->root || path_within(query->cwd, query->root) ? query->cwd : query->root;
}

int files_read_project(struct policy *policy, const struct policy_query *query, struct error *err)
{
	const char *start = innermost(query);

	for (const char *end = start; *end;) {
		end = strchrnul(end + 1, '/');

		autofree char *folder = xstrndup(start, (size_t)(end - start));

		if (path_within(dirs_home(), folder))
			continue;
		for (const char *const *name = project_files; *name; name++)
			if (read_project_file(policy, folder, *name, query->root, err) < 0)
				return -1;
	}
	return 0;
}

static const char *file_in(const struct policy *policy, const char *folder)
{
	array_each(source, policy->sources, policy->source_count)
		if (str_in(path_below((*source)->path, folder), project_files))
			return (*source)->path;
	return NULL;
}

int files_decide_active(struct policy *policy, const struct policy_query *query, struct error *err)
{
	autofree char *folder = xstrdup(innermost(query));

	do {
		int activation = activation_get(folder, err);

		if (activation < 0)
			return -1;
		if (activation != ACTIVATION_DISABLED)
			policy->opted_in_by = file_in(policy, folder);
		policy->active = activation == ACTIVATION_ENABLED || policy->opted_in_by;
		if (policy->active || activation == ACTIVATION_DISABLED)
			break;
	} while (path_up(folder));
	return 0;
}
