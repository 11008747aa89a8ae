/* What the command left in the scratch home, and is about to lose. */
#include "launcher/delivery/destination.h"
#include "launcher/stage.h"
#include "lib/base/dirs.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "lib/base/text.h"
#include "lib/base/tree.h"

#define LOSS_MIN ((uint64_t)1 << 20)
#define NAMED_MAX 8

/* Folders that many programs share: what is named is one of their entries. */
static const char *const shared[] = { ".cache",	      ".config",      ".local",
				      ".local/share", ".local/state", NULL };

/* nvx's own, and downloads that an install has already unpacked into the project. */
static const char *const spent[] = { ".nvx",	      ".cache/electron", ".cache/node-gyp",
				     ".cache/prisma", ".electron-gyp",	 NULL };

static void name_loss(struct job *job, const char *name, bool is_folder, uint64_t bytes)
{
	autofree char *path = path_join(dirs_home(), name);
	autofree char *size = text_size(bytes);
	autofree char *grant = job_grant(job, "write", path);
	autofree char *parent = path_parent(path);
	autofree char *make = text_command(WORDS("mkdir", "-p", is_folder ? path : parent));
	autofree char *touch = text_command(WORDS("touch", path));
	autofree char *fix = is_folder ? xasprintf("%s && %s", make, grant)
				       : xasprintf("%s && %s && %s", make, touch, grant);

	/* The command chose the place, so only one that holds mere data is offered. */
	bool is_inert = !place_hazard(job, path) && !place_is_hidden(job, path) &&
			(access(path, F_OK) < 0 || str_starts(name, ".cache/"));

	notice_add(&job->notices, NOTICE_WARNING, "home_lost", path, is_inert ? fix : NULL,
		   "%s that the command wrote to ~/%s is gone with its throwaway home", size, name);
}

static void look(struct job *job, int parent, const char *folder, size_t *named)
{
	autoclosedir DIR *stream = tree_open(parent, *folder ? path_name(folder) : ".");

	for (struct dirent *entry; stream && *named < NAMED_MAX && (entry = tree_next(stream));) {
		autofree char *name =
			xasprintf("%s%s%s", folder, *folder ? "/" : "", entry->d_name);

		if (str_in(name, shared)) {
			look(job, dirfd(stream), name, named);
			continue;
		}
		/* A command that starts in the home has its new folders moved out of it. */
		bool kept = *name != '.' && entry->d_type == DT_DIR && !job->project.root &&
			    str_eq(job->project.cwd, dirs_home());
		uint64_t bytes =
			kept || str_in(name, spent) ? 0 : tree_size(dirfd(stream), entry->d_name);

		if (bytes >= LOSS_MIN) {
			name_loss(job, name, entry->d_type == DT_DIR, bytes);
			++*named;
		}
	}
}

static void finish_leftovers(struct run *run, void *state)
{
	size_t named = 0;

	(void)state;
	if (run->wait_status >= 0 && sandbox_home(run->sandbox) >= 0)
		look(run->job, sandbox_home(run->sandbox), "", &named);
}

const struct stage leftovers_stage = { .finish = finish_leftovers };
