/* The script's output, on its way to ours through the redactor. */
#pragma once

#include "launcher/verify/redact.h"
#include "lib/supervisor/sandbox.h"

struct output_stream {
	int from; /* Our end of its pipe. */
	int to;
	struct redactor redactor;
	int write_error; /* The first errno, or 0. */
};

struct redacted_output {
	int stdio[3]; /* For the command. Its input is empty. */
	struct output_stream streams[2];
	size_t count; /* 1 where stdout and stderr are one file, which keeps their order. */
};

/* Whatever it returns, call output_close(). @secrets must outlive @output. */
MUST_CHECK int output_open(struct redacted_output *output, const struct strv *secrets,
			   struct error *err);

void output_watch(struct redacted_output *output, struct sandbox *sandbox);

/* Pass on what is left, once the command is dead. Returns the errno of a failed write, or 0. */
int output_close(struct redacted_output *output);
