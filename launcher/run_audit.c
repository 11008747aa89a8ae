#include "launcher/run_audit.h"

#include <sys/wait.h>

#include "lib/base/dirs.h"
#include "lib/base/str.h"
#include "lib/store/audit.h"

int run_audit_status(int wait_status)
{
	if (wait_status < 0)
		return -1;
	return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

void run_audit_record(struct plan *plan, const char *tier, int wait_status, int64_t duration_ms)
{
	struct job *job = &plan->job;
	struct error err;
	struct audit_run run = {
		.command = job->argv.items[0],
		.verb = job->cmdline.verb,
		.project = job->project.root,
		.contained = plan->contain,
		.reason = plan->reason,
		.tier = tier,
		.status = run_audit_status(wait_status),
		.duration_ms = duration_ms,
		.notices = &job->notices,
	};

	/* What doctor's canaries are refused is no event. */
	if (str_eq(job->program, dirs_self()) && strv_has(&job->argv, "--canaries"))
		return;
	if (audit_record(&run, &err) < 0)
		notice_add(&job->notices, NOTICE_WARNING, "audit_failed", NULL, NULL,
			   "this run is missing from the audit record: %s", err.text);
}
