#include "lib/base/clock.h"

#include <string.h>

#include "lib/base/mem.h"

int64_t clock_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

char *clock_format(time_t when)
{
	char text[64] = "";
	struct tm parts;

	if (gmtime_r(&when, &parts))
		strftime(text, sizeof(text), "%Y-%m-%dT%H:%M:%SZ", &parts);
	return xstrdup(text);
}

bool clock_parse(const char *text, time_t *when)
{
	struct tm parts = { 0 };
	const char *rest = text ? strptime(text, "%Y-%m-%d", &parts) : NULL;

	if (rest && *rest) {
		rest = strchr("Tt ", *rest) ? strptime(rest + 1, "%H:%M:%S", &parts) : NULL;
		if (rest && *rest == '.')
			rest += 1 + strspn(rest + 1, "0123456789");
		if (rest && *rest)
			rest = *rest == 'z' ? rest + 1 : strptime(rest, "%z", &parts);
	}
	if (!rest || *rest)
		return false;
	long offset = parts.tm_gmtoff;

	*when = timegm(&parts) - offset;
	return true;
}
