/* Variables and paths that the command did not get, and may have wanted. */
#include "launcher/stage.h"
#include "lib/base/dirs.h"
#include "lib/base/env.h"
#include "lib/base/file.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "shims/intent.h"
#include "shims/outputs.h"

/* Past this many, the rest of a command's words are not looked at. */
#define WORDS_MAX 256

/* A fix that hands out a secret is offered only where a tool of that kind is known to read it. */
static bool is_wanted(const struct job *job, const char *name)
{
	if (str_matches(name, WORDS("NODE_OPTIONS", "NODE_PATH", "PYTHONPATH", "DATABASE_URL",
				    "GITHUB_TOKEN", "GH_TOKEN", "SENTRY_*", "PRISMA_*", "CYPRESS_*",
				    "PUPPETEER_*", "PLAYWRIGHT_*", "ELECTRON_*", "SHARP_*",
				    "SASS_BINARY_*", "*_MIRROR")))
		return true;
	return !intent_installs(job) &&
	       str_matches(name, WORDS("*_API_KEY", "*_API_TOKEN", "*_ACCESS_TOKEN", "*_BOT_TOKEN",
				       "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_REGION",
				       "VERCEL_TOKEN", "NETLIFY_AUTH_TOKEN", "FIREBASE_TOKEN",
				       "VITE_*", "NEXT_PUBLIC_*", "PORT"));
}

static void note_variables(struct plan *plan)
{
	struct job *job = &plan->job;

	for (char **assignment = environ; *assignment; assignment++) {
		autofree char *name = env_name(*assignment);

		if (env_get(&plan->sandbox.env, name) || !is_wanted(job, name))
			continue;
		autofree char *fix = job_grant(job, "env", name);

		notice_add(&job->notices, NOTICE_IF_FAILED, "env_withheld", name, fix,
			   "the variable %s was withheld", name);
	}
}

static bool is_hidden(const struct sandbox_plan *sandbox, const char *path)
{
	const struct mount *mount = sandbox_plan_find(sandbox, path);

	return !str_eq(path, "/") && !path_within(path, "/dev") && !path_within(path, "/proc") &&
	       (!mount || mount->kind == MOUNT_SCRATCH || mount->role == ROLE_STAGING);
}

static void note_path(struct plan *plan, const char *word)
{
	struct job *job = &plan->job;
	autofree char *given = path_expand(dirs_home(), job->cwd, word);
	autofree char *path = dirs_resolve(given);
	autofree char *parent = path_parent(path);
	bool exists = access(path, F_OK) == 0;

	array_each(output, job->outputs, job->output_count)
		if (output->way != WAY_NONE && str_eq(output->real, path))
			return;
	if (!is_hidden(&plan->sandbox, path) ||
	    (!exists && (!is_hidden(&plan->sandbox, parent) || !file_is_dir(parent))))
		return;
	autofree char *shown = path_abbreviate(dirs_home(), path);
	autofree char *fix = job_grant(job, exists ? "read" : "write", exists ? path : parent);

	struct notice *notice =
		notice_add(&job->notices, intent_installs(job) ? NOTICE_IF_FAILED : NOTICE_WARNING,
			   "path_hidden", path, fix,
			   exists ? "the command names %s, which it could not see or change"
				  : "the command names %s, where nothing that it writes is kept",
			   shown);

	notice->flags = NOTICE_PRIVATE_SUBJECT;
}

static int plan_withheld(struct plan *plan, struct error *err)
{
	const struct strv *argv = &plan->job.argv;

	(void)err;
	note_variables(plan);
	for (size_t i = 1; i < argv->len && i < WORDS_MAX; i++) {
		const char *word = argv->items[i], *value = strchr(word, '=');

		if (*word == '-')
			word = value ? value + 1 : "";
		if (!strchr(word, '\n') && str_matches(word, WORDS("/*", "~/*", "..", "../*")))
			note_path(plan, word);
	}
	return 0;
}

const struct stage withheld_stage = { .plan = plan_withheld };
