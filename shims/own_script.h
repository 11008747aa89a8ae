/* What grants to the project's own code need to know of a command that runs it. */
#pragma once

#include "shims/manager.h"

/* The script that the command names, or NULL if it runs a file or a program. Points into @job. */
const char *own_script_name(const struct job *job);

/* The variable by which a direct plan keeps the job's manager from installing, or NULL. */
const char *own_script_install_switch(const struct job *job);

/* For a notice: that the command begins with an install, and how to part the two. Static. */
const char *own_script_install_reason(const struct job *job);
