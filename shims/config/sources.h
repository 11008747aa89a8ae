/* Reading a manager's flags, variables and files, and giving the sandbox its version of each. */
#pragma once

#include "shims/config/config_reader.h"

/* Read each of @config's sources. Fails for a bad file that the command itself reads. */
MUST_CHECK int sources_read(struct config_reader *reading, const struct manager_config *config,
			    struct error *err);

/* Read the file that the project @source names in the folder @dir, if there is one. */
MUST_CHECK int source_read_in(struct config_reader *reading, const struct manager_config *config,
			      const struct config_source *source, const char *dir,
			      struct error *err);
