/* Outputs that the command makes in a mirror, and that then take the real ones' places. */
#pragma once

#include "launcher/delivery/mirror.h"
#include "shims/outputs.h"

/* Make room for @output in the open @mirror, with a copy of what the command may read there. */
MUST_CHECK int copies_prepare(struct mirror *mirror, const struct job *job,
			      const struct output *output, struct error *err);

/* Deliver every output of @job that was made in @mirror: all, or none. */
MUST_CHECK int copies_deliver(const struct mirror *mirror, struct job *job, struct error *err);

/* Put the real paths back into the project's files in which the manager noted those of @mirror. */
MUST_CHECK int copies_restore_records(const struct mirror *mirror, const struct job *job,
				      struct error *err);
