/* What a global install may leave behind. */
#pragma once

#include "launcher/delivery/mirror.h"
#include "shims/global.h"

/* Whether the file for @command in @place's folder of commands leads into its store. */
bool vet_is_stores(const struct global_place *place, const char *command);

/* Why @package may not put @command there, or NULL. The caller frees it. */
char *vet_command(const struct job *job, const struct global_place *place, const char *package,
		  const char *command, bool had_it);

/* Whether the mirror of the installed package at the real @path has the same files as it. */
bool vet_is_untouched(const struct mirror *mirror, const char *path);
