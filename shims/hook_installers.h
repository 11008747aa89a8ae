/* The tools by which a project's install sets up git hooks. */
#pragma once

#include "lib/project/baseline.h"
#include "shims/job.h"

struct hook_installer {
	const char *pattern; /* Of the script that calls it. */
	const char *name;
	const char *off; /* The variable with which it leaves .git alone, and succeeds. */
	const char *own_step; /* What its own install script would do, if it has one. */
	bool moves_folder; /* It points git at another folder. The others write into git's. */
};

/* The one that @job would run, or NULL. *@script is the project's script that calls it, or NULL. */
const struct hook_installer *hook_installer_find(const struct job *job, const char **script);

/* Whether the user has switched them off. */
bool hook_installers_are_off(void);

/* Whether the project's scripts are no longer those of @before. */
bool hook_installers_scripts_changed(const struct baseline *before);
