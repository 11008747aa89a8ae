/* All that is known of one `nvx verify`. */
#pragma once

#include "launcher/plan.h"
#include "launcher/verify/contract.h"
#include "launcher/verify/node_command.h"
#include "launcher/verify/runtime.h"

#define STATUS_TIMED_OUT 124

struct verification {
	struct plan plan; /* A stage finds the rest from its job. */
	struct node_command command;
	struct runtime runtime;
	struct staged staged; /* Zero without --staged. */
	struct strv installed; /* With it: the working tree's node_modules folders. */
	struct contract *contracts; /* The script, if there is one, is the first. */
	size_t contract_count;
	struct strv secrets;
	char *scratch; /* A private folder. */
	char *attestation; /* The file of --attest, with links resolved, or NULL. */
	int timeout_ms;

	const char *tier; /* NULL until the sandbox stands. */
	bool timed_out;
};

/* Run the command sealed. Returns its wait status, or -1. The notices stay in the job. */
MUST_CHECK int verification_run(struct verification *verification, struct error *err);

/* Set the attestation's path to @typed, unless one of the @words names that file too. */
MUST_CHECK int attestation_choose(struct verification *verification, const char *typed,
				  const struct strv *words, struct error *err);

/* Replace the attestation, if one is wanted. A @status of -1 is left out. */
MUST_CHECK int attestation_write(const struct verification *verification, const char *verdict,
				 int status, struct error *err);
