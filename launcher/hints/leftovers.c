#include "launcher/hints/leftovers.h"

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

static void name_loss(const struct home_user *user, const char *name, bool is_folder,
		      uint64_t bytes)
{
	struct job *job = user->job;
	autofree char *path = path_join(dirs_home(), name);
	autofree char *size = text_size(bytes);
	autofree char *grant = user->grant(user, path);
	autofree char *parent = path_parent(path);
	autofree char *make = text_command(WORDS("mkdir", "-p", is_folder ? path : parent));
	autofree char *touch = text_command(WORDS("touch", path));
	autofree char *fix = is_folder ? xasprintf("%s && %s", make, grant)
				       : xasprintf("%s && %s && %s", make, touch, grant);

	/* The command chose the place, so only one that holds mere data is offered. */
	bool is_inert = !place_hazard(job, path) && !place_is_hidden(job, path) &&
			(access(path, F_OK) < 0 || str_starts(name, ".cache/"));

	notice_add(&job->notices, NOTICE_WARNING, "home_lost", path, is_inert ? fix : NULL,
		   "%s that %s wrote to ~/%s is gone with its throwaway home", size, user->who,
		   name);
}

static void look(const struct home_user *user, int parent, const char *folder, size_t *named)
{
	const struct job *job = user->job;
	autoclosedir DIR *stream = tree_open(parent, *folder ? path_name(folder) : ".");

	for (struct dirent *entry; stream && *named < NAMED_MAX && (entry = tree_next(stream));) {
		autofree char *name =
			xasprintf("%s%s%s", folder, *folder ? "/" : "", entry->d_name);

		if (str_in(name, shared)) {
			look(user, dirfd(stream), name, named);
			continue;
		}
		/* A command that starts in the home has its new folders moved out of it. */
		bool kept = *name != '.' && entry->d_type == DT_DIR && !job->project.root &&
			    str_eq(job->project.cwd, dirs_home());
		uint64_t bytes =
			kept || str_in(name, spent) ? 0 : tree_size(dirfd(stream), entry->d_name);

		if (bytes >= LOSS_MIN) {
			name_loss(user, name, entry->d_type == DT_DIR, bytes);
			++*named;
		}
	}
}

void leftovers_name(const struct home_user *user, int home)
{
	size_t named = 0;

	if (home >= 0)
		look(user, home, "", &named);
}

static char *grant_to_command(const struct home_user *user, const char *path)
{
	return job_grant(user->job, "write", path);
}

static void finish_leftovers(struct run *run, void *state)
{
	(void)state;
	if (run->wait_status >= 0)
		leftovers_name(
			&(struct home_user){ run->job, "the command", .grant = grant_to_command },
			sandbox_home(run->sandbox));
}

const struct stage leftovers_stage = { .finish = finish_leftovers };
