/* What the managers' "direct" parts share. */
#pragma once

#include "shims/manager.h"

/* Start @argv with the words that call the job's manager: "pnpm", or "corepack pnpm@10". */
void direct_command(const struct job *job, struct strv *argv);

/* Make the plan's command the job's, with @flag before the program that it runs. */
void direct_insert_flag(const struct job *job, struct direct_plan *plan, const char *flag);

/* Add @flag to the manager's own words in @argv: last, but before any "--". */
void direct_append_flag(struct strv *argv, const char *flag);

/* Add @words to the caller's value of the variable @name. */
void direct_extend(struct direct_plan *plan, const char *name, const char *words);

/* The nearest folder, from @start up, that holds @name; or NULL. The caller frees it. */
char *direct_nearest(const char *start, const char *name);

/* The nearest package.json, or NULL. The caller frees it. */
cJSON *direct_manifest(const struct job *job);

/* The YAML file @name in @dir, or NULL. @plan learns of one that cannot be read. */
cJSON *direct_settings(const struct job *job, const char *dir, const char *name,
		       struct direct_plan *plan);

/* The verb as it was typed, if that is one of the word list @names; or NULL. */
const char *direct_typed_verb(const struct job *job, const char *names);

bool direct_has_script(const struct job *job, const char *name);

/* Whether the command is about the global packages. */
bool direct_is_global(const struct job *job);

/* The version of the job's manager that the project pins, or NULL. The caller frees it. */
char *direct_pin(const struct job *job);

/* The version of the job's manager that will run, or 0 if no file tells. */
unsigned direct_major_version(const struct job *job);

/* Whether the absolute @path lies in a node_modules, as written or past its links. */
bool direct_is_installed(const char *path);

/* Packing or releasing an installed package runs its scripts, which are not the user's own. */
void direct_hold_dependency(const struct job *job, struct direct_plan *plan);

/* Keep corepack, if it stands in for the job's manager, from fetching one. */
void direct_hold_corepack(const struct job *job, struct direct_plan *plan);
