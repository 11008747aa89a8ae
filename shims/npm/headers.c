#include "shims/npm/headers.h"

#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"

/* node-gyp downloads again when a folder's "installVersion" is below its own, which is 11. */
#define INSTALL_VERSION "99\n"

static long defined(const char *header, const char *name)
{
	const char *line = strstr(header, name);

	return line ? strtol(line + strlen(name), NULL, 10) : -1;
}

/*
 * They are put where node-gyp keeps those that it downloaded, under their own version. Its
 * "nodedir" setting would also stand for a build that asks for Electron's.
 */
void headers_plan(struct config_reader *reading)
{
	const char *runtime = reading->job->runtime;
	autofree char *headers = runtime ? path_absolute(runtime, "../../include/node") : NULL;
	autofree char *path = headers ? path_join(headers, "node_version.h") : NULL;
	autoclear(buf) text = { 0 };

	if (!path || file_read(AT_FDCWD, path, CONFIG_FILE_MAX, &text, NULL) < 0)
		return;

	autofree char *place = xasprintf(".cache/node-gyp/%ld.%ld.%ld",
					 defined(buf_str(&text), "#define NODE_MAJOR_VERSION "),
					 defined(buf_str(&text), "#define NODE_MINOR_VERSION "),
					 defined(buf_str(&text), "#define NODE_PATCH_VERSION "));
	autofree char *folder = reading_target(reading, place);

	if (!folder || sandbox_plan_shows(reading->sandbox, folder))
		return;

	autofree char *link = path_join(folder, "include/node");
	autofree char *version = path_join(folder, "installVersion");

	if (!sandbox_plan_shows(reading->sandbox, headers))
		sandbox_plan_expose(reading->sandbox, MOUNT_READ, headers, ROLE_TOOLCHAIN);
	sandbox_plan_mount(reading->sandbox, MOUNT_LINK, link, headers, ROLE_TOOLCHAIN);
	sandbox_plan_mount(reading->sandbox, MOUNT_TEXT, version, INSTALL_VERSION, ROLE_TOOLCHAIN);
}
