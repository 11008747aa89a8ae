/* A command for `nvx verify`, and its output: redaction does not depend on where a read ends. */
#include <assert.h>

#include "launcher/verify/node_command.h"
#include "launcher/verify/redact.h"
#include "lib/base/mem.h"
#include "lib/base/str.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool never(const char *path, const void *host)
{
	(void)path;
	(void)host;
	return false;
}

static void redact(const char *bytes, size_t size, size_t step, struct buf *out)
{
	autoclear(strv) secrets = { 0 };
	autoclear(redactor) redactor = { .secrets = &secrets };

	strv_add(&secrets, "hunter22");
	for (size_t at = 0; at < size; at += step)
		redactor_feed(&redactor, bytes + at, size - at < step ? size - at : step, false,
			      out);
	redactor_feed(&redactor, "", 0, true, out);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	autofree char *line = xstrndup((const char *)data, size);
	autoclear(node_command) command = { 0 };
	autoclear(buf) whole = { 0 }, pieces = { 0 };

	command_read(&command, WORDS(line), &(struct command_context){ "nvx verify", never, NULL });
	strv_each(flag, &command.flags)
		assert(!str_matches(flag, WORDS("--allow*", "--require*", "--import*", "-r*")));
	redact((const char *)data, size, size, &whole);
	redact((const char *)data, size, 1, &pieces);
	assert(whole.len == pieces.len &&
	       memcmp(buf_str(&whole), buf_str(&pieces), whole.len) == 0);
	assert(!memmem(buf_str(&whole), whole.len, "hunter22", 8));
	return 0;
}
