#include "launcher/verify/runtime.h"

#include <sys/stat.h>

#include "launcher/toolchain/locate.h"
#include "launcher/toolchain/version_managers.h"
#include "lib/base/dirs.h"
#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/spawn.h"
#include "lib/base/str.h"
#include "lib/store/record.h"
#include "lib/store/sweep.h"

#define ANSWER_TIMEOUT_MS (30 * 1000)

static char *host_node(const struct project *project, struct notices *notices, struct error *err)
{
	autofree char *program = locate_program("node", project->root, err);
	autofree char *chosen =
		program ? version_manager_resolve(program, project, notices, err) : NULL;

	return chosen ? dirs_resolve(chosen) : NULL;
}

bool runtime_is_host(const char *path, const void *job)
{
	const struct project *project = &((const struct job *)job)->project;
	struct error ignored = { 0 };
	autofree char *host = host_node(project, NULL, &ignored);
	autofree char *real = *path == '/' ? dirs_resolve(path) : NULL;

	return str_eq(real, host) && !locate_untrusted(path, project->root);
}

static char *ask_version(const char *path, struct error *err)
{
	const struct spawn spawn = {
		.argv = WORDS(path, "--version"),
		.env = WORDS("PATH=/usr/bin:/bin"),
		.cwd = "/",
		.timeout_ms = ANSWER_TIMEOUT_MS,
	};
	autoclear(buf) answer = { 0 };
	int status = spawn_capture(&spawn, &answer, err);

	if (status == 0 && str_matches(str_trim(answer.data), WORDS("v[0-9]*.[0-9]*")))
		return xstrdup(str_trim(answer.data));
	if (status >= 0)
		error_set(err, "%s --version gives no version of Node", path);
	return NULL;
}

/* What changes when the program does. NULL for a wrapper script, which can change what it runs. */
static char *identify(const char *path)
{
	autoclose int fd = open(path, O_RDONLY | O_CLOEXEC);
	struct stat st;
	char first;

	if (fd < 0 || fstat(fd, &st) < 0 || read(fd, &first, 1) != 1 || first != '\177')
		return NULL;
	return xasprintf("%ju %jd.%ld", (uintmax_t)st.st_ino, (intmax_t)st.st_ctim.tv_sec,
			 st.st_ctim.tv_nsec);
}

/* Starting node once more would take a large part of the time that nvx may add. */
static char *find_version(const char *path, struct error *err)
{
	autofree char *identity = identify(path);
	autofree char *folder = path_join(dirs_cache(), sweep_folders[SWEEP_CHECKS]);
	autofree char *name = record_name(path);
	autofree char *file = path_join(folder, name);
	struct error ignored = { 0 };
	autojson cJSON *known = record_load(AT_FDCWD, file, &ignored);

	if (str_eq(json_string(known, "identity"), identity) && json_string(known, "version"))
		return xstrdup(json_string(known, "version"));

	char *version = ask_version(path, err);
	autojson cJSON *record = record_new(path);
	autoclose int dir = version && identity ? file_make_dirs(folder, 0700, NULL) : -1;

	if (dir >= 0) {
		cJSON_AddStringToObject(record, "identity", identity);
		cJSON_AddStringToObject(record, "version", version);
		if (record_store(dir, name, record, NULL) < 0)
			unlinkat(dir, name, 0);
	}
	return version;
}

int runtime_find(struct runtime *runtime, struct job *job, struct error *err)
{
	runtime->path = host_node(&job->project, &job->notices, err);
	runtime->version = runtime->path ? find_version(runtime->path, err) : NULL;
	if (!runtime->version)
		return error_default(err, STATUS_NO_SANDBOX);

	char *rest;
	long major = strtol(runtime->version + 1, &rest, 10);
	long minor = strtol(rest + 1, NULL, 10);
	bool stable = major >= 24 || (major == 23 && minor >= 5) || (major == 22 && minor >= 13);

	/* Before these, the model's flags were spelled otherwise and could not be kept quiet. */
	if (major < 20 || (major == 20 && minor < 11) || (major == 21 && minor < 3))
		return error_exit(err, STATUS_NO_SANDBOX,
				  "%s is Node %s, and `nvx verify` needs 20.11 or later",
				  runtime->path, runtime->version);
	runtime->permission_flag = stable ? "--permission" : "--experimental-permission";
	return 0;
}

void runtime_clear(struct runtime *runtime)
{
	free(runtime->path);
	free(runtime->version);
	*runtime = (struct runtime){ 0 };
}
