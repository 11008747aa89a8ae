/* nvx verify: run a Node script against untrusted code, sealed, and give its verdict. */
#include <sys/wait.h>

#include "launcher/args.h"
#include "launcher/commands/commands.h"
#include "launcher/report.h"
#include "launcher/run_audit.h"
#include "launcher/verify/installed.h"
#include "launcher/verify/secrets.h"
#include "launcher/verify/verification.h"
#include "lib/base/mem.h"
#include "lib/base/process.h"
#include "lib/base/text.h"
#include "lib/store/scratch.h"
#include "lib/supervisor/sandbox.h"

#define TIMEOUT_MAX_SECONDS 1000000

struct verify_request {
	bool staged;
	struct strv contracts;
	const char *timeout;
	const char *attest;
	char *prefix; /* "nvx verify" and these options, as typed. */
	const char *const *command;
};

static void verify_request_clear(struct verify_request *request)
{
	strv_clear(&request->contracts);
	free(request->prefix);
}

static void verification_clear(struct verification *verification)
{
	plan_clear(&verification->plan);
	node_command_clear(&verification->command);
	runtime_clear(&verification->runtime);
	staged_clear(&verification->staged);
	strv_clear(&verification->installed);
	array_each(contract, verification->contracts, verification->contract_count)
		contract_clear(contract);
	free(verification->contracts);
	strv_clear(&verification->secrets);
	free(verification->scratch);
	free(verification->attestation);
}

static int read_request(struct verify_request *request, const struct invocation *call,
			struct error *err)
{
	const struct arg options[] = {
		{ "--staged", .flag = &request->staged },
		{ "--contract", .list = &request->contracts },
		{ "--timeout", .value = &request->timeout },
		{ "--attest", .value = &request->attest },
		{ 0 },
	};
	const struct policy_flags *flags = call->flags;
	autoclear(strv) words = { 0 };

	if (flags->no_sandbox || flags->network || flags->expose_ports.len ||
	    flags->connect_ports.len || flags->allow_hosts.len || flags->allow_read.len ||
	    flags->allow_write.len || flags->allow_env.len)
		return error_exit(err, STATUS_USAGE,
				  "`nvx verify` is always sealed, and takes no flag that grants "
				  "access; `nvx run` does");
	request->command = call->args;
	if (args_leading(&request->command, options, err) < 0)
		return -1;
	strv_add_all(&words, WORDS("nvx", "verify"));
	for (const char *const *word = call->args; word < request->command; word++)
		strv_add(&words, *word);
	request->prefix = text_command(strv_words(&words));
	return 0;
}

static int read_timeout(const char *text, int *milliseconds, struct error *err)
{
	char *end = NULL;
	double seconds = text ? strtod(text, &end) : 0;

	if (text && (*end || !(seconds >= 0.001 && seconds <= TIMEOUT_MAX_SECONDS)))
		return error_exit(err, STATUS_USAGE,
				  "--timeout takes seconds, from 0.001 to %d, not \"%s\"",
				  TIMEOUT_MAX_SECONDS, text);
	*milliseconds = (int)(seconds * 1000);
	return 0;
}

static int decide(struct verification *verification, const struct verify_request *request,
		  struct error *err)
{
	struct plan *plan = &verification->plan;
	const struct plan_request node = {
		.flags = &(struct policy_flags){ 0 },
		.argv = WORDS("node"),
		.any_program = true,
		.dry_run = true,
	};
	const struct command_context context = { request->prefix, runtime_is_host, &plan->job };
	autoclear(strv) named = { 0 };

	/* Bad settings end the run only once an earlier verdict can be replaced. */
	struct error decide_err = { 0 };
	bool decided = plan_decide(plan, &node, &decide_err) == 0;

	if (!decided && !plan->job.project.cwd) {
		*err = decide_err;
		return -1;
	}
	notices_clear(&plan->job.notices); /* Settings that were left out do not matter here. */
	plan->reason = "`nvx verify` always is";
	plan->job.cmdline.verb = "verify";
	command_read(&verification->command, request->command, &context);
	secrets_collect(&plan->job.project, &verification->secrets);

	strv_add_all(&named, strv_words(&request->contracts));
	strv_add_all(&named, strv_words(&verification->command.words));
	if (request->attest && attestation_choose(verification, request->attest, &named, err) < 0)
		return -1;

	/* Written first, so that no earlier verdict stands if nvx is killed. */
	if (attestation_write(verification, "incomplete", -1, err) < 0)
		return -1;
	if (decided)
		return read_timeout(request->timeout, &verification->timeout_ms, err);
	*err = decide_err;
	return -1;
}

static int refuse(struct verification *verification)
{
	const struct node_command *command = &verification->command;

	notice_add(&verification->plan.job.notices, NOTICE_ALWAYS, "verify_refused",
		   command->refusal, command->direct, "%s: %s", command->refusal, command->cause);
	run_audit_record(&verification->plan, NULL, W_EXITCODE(STATUS_REFUSED, 0), 0);
	return W_EXITCODE(STATUS_REFUSED, 0);
}

static int add_contract(struct verification *verification, const char *typed, struct error *err)
{
	const struct job *job = &verification->plan.job;
	struct contract *contract =
		array_push(verification->contracts, verification->contract_count);

	if (contract_find(contract, typed, job, &verification->staged, err) < 0)
		return -1;
	return verification->attestation ? contract_hash(contract, job->project.root, err) : 0;
}

static int gather(struct verification *verification, const struct verify_request *request,
		  struct error *err)
{
	struct job *job = &verification->plan.job;
	struct staged *staged = &verification->staged;
	const char *script = verification->command.script;

	if (request->staged &&
	    (staged_copy(staged, &job->project, verification->scratch, &job->notices, err) < 0 ||
	     installed_link(staged, &verification->installed, err) < 0))
		return -1;
	if (script && add_contract(verification, script, err) < 0)
		return -1;
	strv_each(typed, &request->contracts)
		if (add_contract(verification, typed, err) < 0)
			return -1;
	return 0;
}

/* Returns a wait status, or -1. */
static int verify(struct verification *verification, const struct verify_request *request,
		  struct error *err)
{
	struct job *job = &verification->plan.job;

	if (verification->command.refusal)
		return refuse(verification);
	if (sandbox_inside())
		return error_exit(
			err, STATUS_NO_SANDBOX,
			"`nvx verify` cannot seal a run inside another of nvx's sandboxes");
	if (!job->project.root)
		return error_exit(err, STATUS_USAGE, "%s is not a project: run this in one",
				  job->project.cwd);
	if (runtime_find(&verification->runtime, job, err) < 0)
		return -1;

	int scratch = scratch_open("verify", &verification->scratch, err);

	if (scratch < 0)
		return error_default(err, STATUS_NO_SANDBOX);

	int status =
		gather(verification, request, err) < 0 ? -1 : verification_run(verification, err);

	scratch_remove(scratch, verification->scratch);
	return status;
}

int cmd_verify(const struct invocation *call, struct error *err)
{
	autoclear(verify_request) request = { 0 };
	autoclear(verification) verification = { 0 };

	if (read_request(&request, call, err) < 0 || decide(&verification, &request, err) < 0)
		return -1;

	int ended = verify(&verification, &request, err);
	int status = ended >= 0	   ? run_audit_status(ended)
		     : err->status ? err->status
				   : STATUS_FAILED;
	const char *verdict = verification.command.refusal ? "refused" : status ? "fail" : "pass";

	report_notices(&verification.plan.job.notices, ended > 0);
	if (attestation_write(&verification, verdict, status, err) < 0 || ended < 0)
		return -1;
	if (WIFSIGNALED(ended))
		process_exit_like(ended);
	return status;
}
