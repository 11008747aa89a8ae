#include "launcher/versions.h"

#include "launcher/locate.h"
#include "launcher/script.h"
#include "lib/base/dirs.h"
#include "lib/base/env.h"
#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/spawn.h"
#include "lib/base/str.h"

/* Volta downloads a pinned Node while it answers. */
#define ANSWER_TIMEOUT_MS (300 * 1000)

/* Each answers `MANAGER which NAME`. */
static const struct version_manager {
	const char *name;
	const char *link_target; /* Its shims are links to this program, which stands beside it. */
	const char *refresh; /* The command that makes shims for new global commands. */
} version_managers[] = {
	{ "volta", "volta-shim", NULL },
	{ "mise", "mise", "mise reshim" },
	/* The shims of these are scripts: `exec MANAGER exec NAME`. */
	{ "asdf", NULL, "asdf reshim" },
	{ "nodenv", NULL, "nodenv rehash" },
	{ "pyenv", NULL, "pyenv rehash" },
};

/* The version manager behind @program, as a path or as a name on PATH; NULL if there is none. */
static char *find_manager(const char *program)
{
	autofree char *real = dirs_resolve(program);
	autofree char *folder = path_parent(real);
	autoclear(strv) words = { 0 };

	if (str_eq(path_name(folder), "shims"))
		script_words(real, &words);
	array_each(manager, version_managers, ARRAY_LEN(version_managers)) {
		if (str_eq(path_name(real), manager->link_target) &&
		    !str_eq(path_name(program), manager->link_target))
			return path_join(folder, manager->name);
		for (size_t i = 0; !manager->link_target && i + 1 < words.len; i++)
			if (str_eq(path_name(words.items[i]), manager->name) &&
			    str_eq(words.items[i + 1], "exec"))
				return xstrdup(words.items[i]);
	}
	return NULL;
}

bool versions_is_shim(const char *program)
{
	autofree char *manager = find_manager(program);

	return manager != NULL;
}

const char *versions_refresh(const char *program)
{
	autofree char *found = program ? find_manager(program) : NULL;

	array_each(manager, version_managers, ARRAY_LEN(version_managers))
		if (found && str_eq(path_name(found), manager->name))
			return manager->refresh;
	return NULL;
}

/* The manager runs outside, so it must find neither nvx's shims nor the project's programs. */
static void trusted_environment(struct strv *env, const char *root)
{
	autoclear(strv) dirs = { 0 };
	autoclear(strv) kept = { 0 };

	strv_split(&dirs, getenv("PATH"), ":");
	strv_each(dir, &dirs) {
		autofree char *real = dirs_resolve(dir);

		if (*dir == '/' && !locate_untrusted(real, root) &&
		    !str_ends(real, "/libexec/nvx/shims"))
			strv_add(&kept, dir);
	}
	autofree char *path = strv_join(&kept, ":");

	strv_add_all(env, (const char *const *)environ);
	env_set(env, "PATH", path);
}

/* Returns 1 with *@answer set, 0 when @manager has no such program here, or -1. */
static int ask(const char *manager, const char *name, const struct project *project, char **answer,
	       struct error *err)
{
	autofree char *program =
		*manager == '/' ? xstrdup(manager) : locate_program(manager, project->root, err);
	autoclear(strv) env = { 0 };
	autoclear(buf) out = { 0 };

	if (!program)
		return -1;
	trusted_environment(&env, project->root);

	struct spawn spawn = {
		.argv = WORDS(program, "which", name),
		.env = strv_words(&env),
		.timeout_ms = ANSWER_TIMEOUT_MS,
	};
	int status = spawn_capture(&spawn, &out, err);
	const char *path = str_trim(out.data);

	if (status < 0)
		return -1;
	if (status > 0 || !str_starts(path, "/") || !file_is_program(path) || locate_is_nvx(path) ||
	    versions_is_shim(path))
		return 0;
	autofree char *real = dirs_resolve(path);

	if (locate_untrusted(path, project->root) || locate_untrusted(real, project->root))
		return error_exit(err, STATUS_REFUSED,
				  "it chooses %s, which contained code can change", path);
	*answer = xstrdup(path);
	return 1;
}

char *versions_resolve(const char *program, const struct project *project, struct notices *notices,
		       struct error *err)
{
	const char *name = path_name(program);
	autofree char *manager = find_manager(program);
	char *answer = NULL;

	if (!manager)
		return xstrdup(program);
	if (ask(manager, name, project, &answer, err) < 0) {
		error_wrap(err, "cannot take %s from %s", name, path_name(manager));
		return NULL;
	}
	if (answer)
		return answer;

	autofree char *next = locate_after(program, project->root, NULL);
	autofree char *question = xasprintf("%s which %s", path_name(manager), name);

	if (!next)
		error_exit(err, STATUS_NOT_FOUND, "%s has no %s for this folder (see `%s`)",
			   path_name(manager), name, question);
	else if (notices)
		notice_add(notices, NOTICE_WARNING, "version_fallback", name, question,
			   "%s has no %s for this folder, so %s was used", path_name(manager), name,
			   next);
	return next ? versions_resolve(next, project, notices, err) : NULL;
}
