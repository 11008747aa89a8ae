#include "lib/base/error.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "lib/base/mem.h"

/* Leaves errno alone. @cause and the arguments may point into @err's own text. */
static PRINTF(3, 0) void compose(struct error *err, const char *cause, const char *format,
				 va_list args)
{
	int saved = errno;
	char *head = xvasprintf(format, args);
	char *text = cause ? xasprintf("%s: %s", head, cause) : xstrdup(head);

	snprintf(err->text, sizeof(err->text), "%s", text);
	free(head);
	free(text);
	errno = saved;
}

#define COMPOSE(err, cause, format)                                                                \
	do {                                                                                       \
		va_list args;                                                                      \
		va_start(args, format);                                                            \
		compose(err, cause, format, args);                                                 \
		va_end(args);                                                                      \
	} while (0)

int error_set(struct error *err, const char *format, ...)
{
	if (err) {
		err->status = err->code = 0;
		COMPOSE(err, NULL, format);
	}
	return -1;
}

int error_errno(struct error *err, const char *format, ...)
{
	if (err) {
		err->status = 0;
		err->code = errno;
		COMPOSE(err, strerror(err->code), format);
	}
	return -1;
}

int error_exit(struct error *err, enum exit_status status, const char *format, ...)
{
	if (err) {
		err->status = (int)status;
		err->code = 0;
		COMPOSE(err, NULL, format);
	}
	return -1;
}

int error_wrap(struct error *err, const char *format, ...)
{
	if (err)
		COMPOSE(err, err->text, format);
	return -1;
}

int error_default(struct error *err, enum exit_status status)
{
	if (err && !err->status)
		err->status = (int)status;
	return -1;
}
