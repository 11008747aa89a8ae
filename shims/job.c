#include "shims/job.h"

#include <string.h>

#include "lib/base/dirs.h"
#include "lib/base/path.h"
#include "lib/base/strv.h"
#include "lib/base/text.h"
#include "shims/outputs.h"

void job_grant_flags(const struct job *job, struct strv *words)
{
	if (job->cmdline.tool)
		strv_add_all(words, WORDS("--tool", job->cmdline.tool));
	if (job->apart || !job->project.root)
		strv_add(words, "--global");
}

char *job_grant(const struct job *job, const char *kind, const char *value)
{
	autoclear(strv) words = { 0 };

	if (*value == '/' && path_within(dirs_home(), value))
		return NULL;
	strv_add_all(&words, WORDS("nvx", "allow", kind, value));
	grantee_flags(&job->own_code, &words);
	job_grant_flags(job, &words);
	return text_command(strv_words(&words));
}

char *job_grant_package(const struct job *job, const char *kind, const char *value,
			const char *package)
{
	if (!package)
		return job_grant(job, kind, value);

	bool global = job->apart || !job->project.root || job->cmdline.class == CLASS_GLOBAL;
	const char *below = global ? NULL : path_below(value, job->project.root);

	/* `nvx allow` would take these for the home, a variable or a flag. */
	if (below && (!*below || !strchr("~$-", *below)))
		value = *below ? below : ".";
	return text_command(WORDS("nvx", "allow", kind, value, "--package", package,
				  global ? "--global" : NULL));
}

void job_clear(struct job *job)
{
	strv_clear(&job->argv);
	free(job->cwd);
	cmdline_clear(&job->cmdline);
	project_clear(&job->project);
	policy_clear(&job->policy);
	free(job->program);
	free(job->real_program);
	free(job->runtime);
	grantee_clear(&job->own_code);
	free(job->cache_owner);
	free(job->cache);
	array_each(output, job->outputs, job->output_count)
		output_clear(output);
	free(job->outputs);
	notices_clear(&job->notices);
	*job = (struct job){ 0 };
}
