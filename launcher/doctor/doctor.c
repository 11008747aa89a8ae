#include "launcher/doctor/doctor.h"

#include "lib/base/mem.h"

void doctor_add(struct doctor *doctor, const char *check, enum health health, const char *fix,
		const char *format, ...)
{
	va_list args;

	va_start(args, format);
	char *message = xvasprintf(format, args);

	va_end(args);
	*array_push(doctor->findings, doctor->count) =
		(struct diagnosis){ check, health, message, xstrdup(fix) };
}
