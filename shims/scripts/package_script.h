/* Whose script a manager has asked to run, and what of the installed packages it needs. */
#pragma once

#include "lib/base/buf.h"
#include "lib/base/json.h"
#include "lib/sandbox/script_request.h"
#include "shims/job.h"

/* Folders that a project's settings or links put in the place of the usual ones. */
struct package_folders {
	struct strv installed; /* Each entry of these is a package. */
	struct strv archives;
};

/* Where a script is to run. */
struct script_place {
	const char *root; /* The project's, or NULL. */
	const char *area; /* The cache or temporary folder around it, or NULL. */
	bool is_managers; /* Only managers work there, so nothing in it is the project's own. */
};

struct package_script {
	char *folder; /* The package's own. */
	char *holder; /* The outermost folder of installed packages around it; NULL for a checkout.
		       */
	char *label; /* "msw@2.0.0", as the package says. Untrusted. */
	char *name; /* For grants, if its folder alone proves where it is from. */
	struct strv writes, reads; /* Further folders that the manager made for this script. */
	struct buf manifest_text;
	cJSON *manifest;
};

/* Beside each folder that holds installed packages: what a script reads, and what not of that. */
extern const char *const package_script_reads[], *const package_script_hidden[];

/* In the manager's home: where packages are loaded from their archives. */
extern const char *const package_script_archives[];

void package_folders_find(struct package_folders *folders, const struct job *job);
void package_folders_clear(struct package_folders *folders);

/* Whether @request is for a dependency, and then fill in the folders of the empty @script. */
bool package_script_locate(struct package_script *script, const struct script_request *request,
			   const struct package_folders *folders, const struct script_place *place);

/* Read its manifest from the open @folder, and give it bytes of its own where it shares them. */
MUST_CHECK int package_script_prepare(struct package_script *script,
				      const struct script_request *request, int folder,
				      struct error *err);

/* Afterwards. Returns 1 if the manifest had to be put back, since it now declared other things. */
MUST_CHECK int package_script_restore(const struct package_script *script, int folder,
				      struct error *err);

/* Add the paths of the managers' own programs that @request's variables name. */
void package_script_programs(const struct script_request *request, struct strv *paths);

/* The folder in which the install was started, as @request has it; or NULL. */
const char *package_script_project(const struct script_request *request);

/* Whether the open @folder is the top of a package. */
bool package_script_is_top(int folder);

void package_script_clear(struct package_script *script);
