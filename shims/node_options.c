#include "shims/node_options.h"

#include "lib/base/buf.h"
#include "lib/base/dirs.h"
#include "lib/base/mem.h"
#include "lib/base/str.h"

char *node_options_require(const char *file)
{
	autofree char *path = xasprintf("%s/%s", dirs_prefix(), file);
	struct buf option = { 0 };

	buf_add_str(&option, "--require \"");
	for (const char *at = path; *at; at++)
		buf_addf(&option, "%s%c", strchr("\"\\", *at) ? "\\" : "", *at);
	buf_add_char(&option, '"');
	return buf_take(&option);
}
