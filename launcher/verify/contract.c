#include "launcher/verify/contract.h"

#include <errno.h>

#include "launcher/grants/writable_areas.h"
#include "launcher/toolchain/locate.h"
#include "lib/base/dirs.h"
#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/spawn.h"
#include "lib/base/str.h"

#define SHA256_DIGITS 64

/* @path below @root, also when it gets there through a link from outside, as $PWD may. */
static char *name_below(const char *path, const char *root)
{
	for (const char *end = path; *end;) {
		end = strchrnul(end + 1, '/');

		autofree char *start = xstrndup(path, (size_t)(end - path));
		autofree char *real = dirs_resolve(start);

		if (path_within(real, root)) {
			autofree char *whole = xasprintf("%s%s", real, end);

			return xstrdup(path_below(whole, root));
		}
	}
	return NULL;
}

int contract_find(struct contract *contract, const char *typed, const struct job *job,
		  const struct staged *staged, struct error *err)
{
	const char *root = staged->copy ? staged->root : job->project.root;
	const char *workspace = staged->copy ? staged->copy : root;
	autofree char *path = path_absolute(job->project.cwd, typed);
	char *below = name_below(path, root);

	contract->name = below ? below : xstrdup(path);
	contract->path = path_absolute(workspace, contract->name);
	contract->real = dirs_resolve(contract->path);

	autofree char *planted = writable_areas_planted_link(job, contract->path);

	if (planted || (below && !path_within(contract->real, workspace)))
		return error_exit(
			err, STATUS_REFUSED,
			"%s leads out of the workspace by a link; if you mean %s, name it", typed,
			contract->real);
	if (stat(contract->path, &contract->found) < 0) {
		if (errno == ENOENT && below && staged->copy)
			return error_exit(err, STATUS_USAGE, "%s is not staged", typed);
		error_errno(err, "%s", typed);
		return error_default(err, STATUS_USAGE);
	}
	if (!S_ISREG(contract->found.st_mode))
		return error_exit(err, STATUS_USAGE, "%s is not a file; name each file", typed);
	return 0;
}

/* By a program, since a library for it would slow the start of every command. */
int contract_hash(struct contract *contract, const char *root, struct error *err)
{
	autofree char *program = locate_program("sha256sum", root, err);
	autoclose int file = program ? file_open_exact(contract->real, O_RDONLY, err) : -1;
	autoclear(buf) answer = { 0 };
	const struct spawn spawn = { .argv = WORDS(program), .input = file };
	int status = file < 0 ? -1 : spawn_capture(&spawn, &answer, err);

	if (status == 0 && strspn(buf_str(&answer), "0123456789abcdef") == SHA256_DIGITS) {
		contract->sha256 = xstrndup(answer.data, SHA256_DIGITS);
		return 0;
	}
	if (status >= 0)
		error_set(err, "%s gave no hash", program);
	return error_wrap(err, "cannot hash %s", contract->name);
}

/* No program can set the time of a change back. */
bool contract_changed(const struct contract *contract)
{
	const struct stat *found = &contract->found;
	struct stat now;

	return stat(contract->path, &now) < 0 || now.st_dev != found->st_dev ||
	       now.st_ino != found->st_ino || now.st_ctim.tv_sec != found->st_ctim.tv_sec ||
	       now.st_ctim.tv_nsec != found->st_ctim.tv_nsec;
}

void contract_clear(struct contract *contract)
{
	free(contract->name);
	free(contract->path);
	free(contract->real);
	free(contract->sha256);
}
