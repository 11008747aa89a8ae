#include "launcher/verify/redacted_output.h"

#include <errno.h>
#include <signal.h>
#include <sys/stat.h>

#include "lib/base/file.h"

static bool one_destination(void)
{
	struct stat out, errors;

	return fstat(STDOUT_FILENO, &out) == 0 && fstat(STDERR_FILENO, &errors) == 0 &&
	       out.st_dev == errors.st_dev && out.st_ino == errors.st_ino;
}

int output_open(struct redacted_output *output, const struct strv *secrets, struct error *err)
{
	int wanted = one_destination() ? 1 : 2;

	output->stdio[STDIN_FILENO] = open("/dev/null", O_RDONLY | O_CLOEXEC);
	if (output->stdio[STDIN_FILENO] < 0)
		return error_errno(err, "open /dev/null");
	for (int fd = STDOUT_FILENO; fd <= wanted; fd++) {
		int ends[2];

		if (pipe2(ends, O_CLOEXEC) < 0)
			return error_errno(err, "make a pipe");
		output->streams[output->count++] = (struct output_stream){
			.from = ends[0], .to = fd, .redactor.secrets = secrets
		};
		output->stdio[fd] = output->stdio[STDERR_FILENO] = ends[1];
		if (fcntl(ends[0], F_SETFL, O_NONBLOCK) < 0)
			return error_errno(err, "make a pipe");
	}
	return 0;
}

static void forward(struct output_stream *stream, const char *bytes, size_t len, bool end)
{
	autoclear(buf) clean = { 0 };

	redactor_feed(&stream->redactor, bytes, len, end, &clean);
	if (!stream->write_error && file_write_all(stream->to, clean.data, clean.len) < 0)
		stream->write_error = errno;
}

static ssize_t pump(struct output_stream *stream)
{
	char chunk[65536];
	ssize_t len = TEMP_FAILURE_RETRY(read(stream->from, chunk, sizeof(chunk)));

	if (len > 0)
		forward(stream, chunk, (size_t)len, false);
	return len;
}

static bool on_ready(void *stream)
{
	return pump(stream) != 0;
}

void output_watch(struct redacted_output *output, struct sandbox *sandbox)
{
	/* A reader that leaves early, such as head, does not change the verdict. */
	signal(SIGPIPE, SIG_IGN);
	array_each(stream, output->streams, output->count)
		sandbox_watch(sandbox, stream->from, on_ready, stream);
}

int output_close(struct redacted_output *output)
{
	int failure = 0;

	cleanup_fd(&output->stdio[STDIN_FILENO]);
	array_each(stream, output->streams, output->count) {
		close(output->stdio[stream->to]);
		while (pump(stream) > 0)
			continue;
		forward(stream, "", 0, true);
		close(stream->from);
		redactor_clear(&stream->redactor);
		if (stream->write_error && stream->write_error != EPIPE)
			failure = stream->write_error;
	}
	return failure;
}
