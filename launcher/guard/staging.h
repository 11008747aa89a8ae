/* What a command that had no project made in its staging folder. */
#pragma once

#include "shims/manager.h"

/* Make in @staged the folders that the command line names and that exist outside. */
void staging_prepare(const struct job *job, int staged);

/*
 * Move the new folders in @staged to the job's own folder, and set aside what may not go there.
 * With @is_home, the folder was the sandbox's home too, and holds more than the command's work.
 * False if a folder's name was taken, or an install's packages had to be discarded.
 */
bool staging_deliver(struct job *job, int staged, bool is_home, const struct strv *mount_points);
