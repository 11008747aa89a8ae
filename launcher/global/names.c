/* Which packages an install is about. A script can rename its folder, so only the user's words say.
 */

#include "launcher/global/install.h"
#include "lib/base/dirs.h"
#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "shims/direct.h"
#include "shims/intent.h"

static void read_source(struct global *global, const char *spec)
{
	const struct job *job = global->job;
	autofree char *written = job->cmdline.manager->layout->manifest->spec_path(spec);
	autofree char *path = written ? path_expand(dirs_home(), job->project.cwd, written) : NULL;
	char *name = path && global->layout->name_in ? global->layout->name_in(path) : NULL;

	if (path && file_is_dir(path))
		strv_take(&global->folders, dirs_resolve(path));
	if (name)
		strv_take(&global->names, name);
	else
		strv_add(&global->sources, path ? path_name(path) : spec);
}

static void read_spec(struct global *global, const char *spec)
{
	const struct job *job = global->job;
	char *name = global->layout->name(spec);
	const char *source = name ? strchr(spec + 1, '@') : NULL;
	autofree char *path =
		source ? job->cmdline.manager->layout->manifest->spec_path(source + 1) : NULL;
	autofree char *folder = path ? path_expand(dirs_home(), job->project.cwd, path) : NULL;

	if (folder)
		strv_take(&global->folders, dirs_resolve(folder));
	if (name)
		strv_take(&global->names, name);
	else
		read_source(global, spec);
}

/* With no operand, the package is the one that the command was typed in, or a member of that. */
static void read_current(struct global *global, const struct implied_packages *implied)
{
	const struct job *job = global->job;
	const struct manifest_format *format = job->cmdline.manager->layout->manifest;
	const char *wanted = implied->member;
	autofree char *dir = direct_nearest(job->project.cwd, format->name);
	autofree char *wanted_dir = wanted ? path_absolute(job->cwd, wanted) : NULL;
	autoclear(strv) members = { 0 };

	if (!job->project.root || !implied->members) {
		read_source(global, implied->folder ?: dir ?: ".");
		return;
	}
	layout_members(job->project.root, format, &members);
	strv_each(member, &members) {
		autofree char *folder = path_join(job->project.root, member);
		autofree char *name = global->layout->name_in(folder);

		if (name && (!wanted || str_eq(name, wanted) || path_within(folder, wanted_dir)))
			read_source(global, folder);
	}
}

void names_read(struct global *global)
{
	const struct cmdline *cmdline = &global->job->cmdline;
	const struct implied_packages implied = intent_implied(cmdline, global->place.shared);
	autoclear(strv) specs = { 0 };

	strv_each(operand, &cmdline->operands)
		strv_split(&specs, operand, global->layout->separator ?: "");
	strv_each(spec, &specs)
		read_spec(global, spec);
	if (specs.len)
		return;
	if (implied.is_current || (!global->place.shared && intent_may_take_current(cmdline)))
		read_current(global, &implied);
	else
		array_each(package, global->before.items, global->before.len)
			strv_add(&global->names, package->name);
}

/* In lower case, with "-" for "_". */
static char *plain(const char *text)
{
	char *result = str_lower(xstrdup(text));

	for (char *at = result; (at = strchr(at, '_'));)
		*at = '-';
	return result;
}

/* Whether @file is @name, or that with a version or an ending. */
static bool is_named(const char *file, const char *name)
{
	const char *rest = str_after(file, name);

	return rest && (!*rest || str_matches(rest, WORDS("-[0-9]*", "-v[0-9]*", ".git", ".tgz",
							  ".tar", ".tar.gz", ".zip", "@*")));
}

/* "dist/scope-tool-1.0.0.tgz" and "github:scope/tool#main" spell out @scope/tool. */
static bool spells_out(const char *source, const char *package)
{
	autofree char *text = plain(source);
	autofree char *name = plain(package + (*package == '@'));
	char *slash = strchr(name, '/');

	text[strcspn(text, "#?")] = '\0';
	if (slash)
		*slash = '\0';
	if (slash && strstr(text, name) && is_named(path_name(text), slash + 1))
		return true;
	if (slash)
		*slash = '-';
	return is_named(path_name(text), name);
}

static bool is_spelled_out(const struct global *global, const char *package)
{
	strv_each(source, &global->sources)
		if (spells_out(source, package))
			return true;
	return false;
}

static int admit(struct global *global, const char *name, struct error *err)
{
	const char *source = global->sources.items[0];

	if (is_spelled_out(global, name))
		return 0;
	if (global_find(&global->before, name))
		return error_exit(err, STATUS_REFUSED,
				  "%s would replace the global package %s; if you mean that, "
				  "install it as %s@%s",
				  source, name, name, source);
	notice_add(&global->notices, NOTICE_WARNING, "global_named", name, NULL,
		   "%s was installed under the name %s", source, name);
	return 0;
}

int names_settle(struct global *global, struct error *err)
{
	bool shared = global->place.shared;
	size_t found = 0;

	array_each(package, global->after.items, global->after.len) {
		if (strv_has(&global->names, package->name) || (!shared && !global->sources.len) ||
		    (shared && global_find(&global->before, package->name) &&
		     !is_spelled_out(global, package->name)))
			continue;
		if (++found > global->sources.len)
			return error_exit(err, STATUS_REFUSED,
					  "it made more packages than were asked for, such as %s",
					  package->name);
		if (admit(global, package->name, err) < 0)
			return -1;
		strv_add(&global->names, package->name);
	}
	return 0;
}
