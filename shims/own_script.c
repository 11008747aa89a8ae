#include "shims/own_script.h"

#include "lib/base/str.h"
#include "shims/direct.h"
#include "shims/grammar/words.h"

static const struct script_rules {
	const char *manager;
	const char *script_verbs; /* Each runs the script of its own name. */
	const char *several; /* Options with which one command runs several scripts. */
	const char *install_switch;
	const char *installs; /* What to say if it installs first, where the plain words would not
				 help. */
	bool run_is_script; /* "run NAME" never falls back on a program or a file. */
	bool may_be_script; /* "run NAME" and plain "NAME" prefer a script to a program. */
} rows[] = {
	{ "npm", "test start stop restart", .run_is_script = true },
	{ "pnpm", "test start stop restart", .install_switch = "pnpm_config_verify_deps_before_run",
	  .run_is_script = true, .may_be_script = true },
	{ "yarn", .may_be_script = true },
	{ "bun", .several = "parallel sequential", .install_switch = "BUN_OPTIONS",
	  .may_be_script = true },
	{ "uv", .install_switch = "UV_NO_SYNC",
	  .installs = "it installs first; sync by itself, then add --no-sync" },
};

static const struct script_rules *find_row(const struct job *job)
{
	array_each(row, rows, ARRAY_LEN(rows))
		if (job->cmdline.manager && str_eq(row->manager, job->cmdline.manager->name))
			return row;
	return NULL;
}

const char *own_script_name(const struct job *job)
{
	const struct script_rules *row = find_row(job);
	const char *verb = job->cmdline.verb;
	const char *operand = strv_words(&job->cmdline.operands)[0];

	if (!row || cmdline_has(&job->cmdline, row->several))
		return NULL;
	if (verb && !str_eq(verb, "run"))
		return words_have(row->script_verbs, verb) ? verb : NULL;
	if (verb && row->run_is_script)
		return operand;
	return operand && row->may_be_script && direct_has_script(job, operand) ? operand : NULL;
}

const char *own_script_install_switch(const struct job *job)
{
	const struct script_rules *row = find_row(job);

	return row ? row->install_switch : NULL;
}

const char *own_script_install_reason(const struct job *job)
{
	const struct script_rules *row = find_row(job);

	return row && row->installs ? row->installs : "it installs first";
}
