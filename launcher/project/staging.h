/* What a command that had no project made in its staging folder. */
#pragma once

#include "shims/manager.h"

/* Make in @staged the folders that the command line names and that exist outside. */
void staging_prepare(const struct job *job, int staged);

/* Set aside what the new @folder, which belongs at @target, may not hold: for a scaffolder, only
 * nvx's policy. */
MUST_CHECK int staging_sift(struct job *job, const char *folder, const char *target,
			    struct error *err);

/*
 * Move the new folders in @staged to the job's own folder, and set aside what may not go there.
 * With @is_home, the folder was the sandbox's home too, and holds more than the command's work.
 * Returns 0, or the status to end with if what was asked for did not reach its place.
 */
int staging_deliver(struct job *job, int staged, bool is_home, const struct strv *mount_points);

extern const struct stage staging_stage; /* Where that folder stands, once all else is shown. */
