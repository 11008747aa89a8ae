/* Each string ends with a NUL. */
#include "lib/sandbox/script_request.h"

#include <sys/stat.h>

#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"

/* More than execve() takes. */
#define REQUEST_MAX_BYTES (8 << 20)

static void add_strings(struct buf *bytes, const char *const *strings)
{
	for (; *strings; strings++)
		buf_add(bytes, *strings, strlen(*strings) + 1);
}

int script_request_write(const char *const *argv, struct error *err)
{
	autofree char *cwd = getcwd(NULL, 0);
	autoclear(buf) bytes = { 0 };

	if (!cwd)
		return error_errno(err, "cannot tell the current folder");
	add_strings(&bytes, WORDS(cwd));
	add_strings(&bytes, argv);
	add_strings(&bytes, (const char *const *)environ);

	int file = file_in_memory("script", bytes.data, bytes.len);

	return file < 0 ? error_errno(err, "write the script's request") : file;
}

int script_request_read(struct script_request *request, int file, int argc, struct error *err)
{
	autoclear(buf) bytes = { 0 };
	struct stat st;

	/* A pipe could hold the supervisor up. */
	if (fstat(file, &st) < 0 || !S_ISREG(st.st_mode))
		return error_set(err, "the script's request is no file");
	if (file_read_fd(file, "the script's request", REQUEST_MAX_BYTES, &bytes, err) < 0)
		return -1;
	for (const char *at = bytes.data; at && at < bytes.data + bytes.len; at += strlen(at) + 1) {
		if (!request->cwd)
			request->cwd = path_absolute("/", at);
		else if ((int)request->argv.len < argc)
			strv_add(&request->argv, at);
		else if (strchr(at, '='))
			strv_add(&request->env, at);
	}
	return request->argv.len ? 0 : error_set(err, "the script's request has no command");
}

void script_request_clear(struct script_request *request)
{
	free(take_ptr(&request->cwd));
	strv_clear(&request->argv);
	strv_clear(&request->env);
}
