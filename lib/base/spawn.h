/* Running a trusted helper program, outside any sandbox, for its output. */
#pragma once

#include "lib/base/buf.h"
#include "lib/base/error.h"

struct spawn {
	const char *const *argv; /* argv[0] is a path: PATH is not searched. */
	const char *const *env; /* NULL: ours. */
	const char *cwd; /* NULL: ours. */
	int timeout_ms; /* It is killed after this long. 0: never. */
	int input; /* If not 0, its stdin, which is otherwise empty. */
	int output; /* If not 0, its stdout, which is then not captured. */
	bool keep_stderr; /* Else its stderr is dropped. */
	bool own_session; /* It cannot reach our terminal, as an interactive shell would. */
};

/* Append up to 64 MiB of its stdout to @out. Returns its exit status, or -1 if it has none. */
MUST_CHECK int spawn_capture(const struct spawn *spawn, struct buf *out, struct error *err);
