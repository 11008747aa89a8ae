#include "launcher/shell/hook.h"

#include "lib/base/dirs.h"
#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/str.h"
#include "lib/base/text.h"

#define HOOKS "share/nvx/hooks"

/* Between fish's single quotes, a backslash escapes both the quote and itself. */
static char *fish_quote(const char *word)
{
	struct buf quoted = { 0 };

	buf_add_char(&quoted, '\'');
	for (; *word; word++)
		buf_addf(&quoted, "%s%c", strchr("'\\", *word) ? "\\" : "", *word);
	buf_add_char(&quoted, '\'');
	return buf_take(&quoted);
}

char *hook_code(enum syntax syntax, struct error *err)
{
	const char *prefix = dirs_prefix();
	autofree char *printable = text_escape(prefix);

	if (strchr(prefix, ':') || !str_eq(prefix, printable)) {
		error_set(err,
			  "nvx is installed in %s, and PATH cannot hold a colon or a control "
			  "character; install it elsewhere",
			  prefix);
		return NULL;
	}
	if (!file_exists_in(prefix, HOOKS "/nvx.sh")) {
		error_set(err, "%s/" HOOKS " is missing; install nvx with `make install`", prefix);
		return NULL;
	}
	autofree char *quoted = syntax == SYNTAX_FISH ? fish_quote(prefix) : text_quote(prefix);

	if (syntax == SYNTAX_FISH)
		return xasprintf("set -g nvx_prefix %s;\n"
				 "if test -r $nvx_prefix/" HOOKS "/nvx.fish; "
				 "source $nvx_prefix/" HOOKS "/nvx.fish; end;\n",
				 quoted);
	return xasprintf("nvx_prefix=%s;\n"
			 "[ ! -r \"$nvx_prefix/" HOOKS "/nvx.sh\" ] || "
			 ". \"$nvx_prefix/" HOOKS "/nvx.sh\"\n",
			 quoted);
}
