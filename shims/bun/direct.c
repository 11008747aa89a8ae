/* What keeps a direct Bun command from installing what it imports. */
#include "shims/direct.h"
#include "shims/bun/bun.h"

void bun_direct(const struct job *job, struct direct_plan *plan)
{
	if (!job->verdict.direct)
		direct_insert_flag(job, plan, "--no-install");
	else if (job->verdict.class == CLASS_SCRIPT || !job->verdict.verb)
		direct_extend(plan, "BUN_OPTIONS", "--no-install");
}
