/* The file that says what was verified, how, and with what result. */
#include "launcher/grants/writable_areas.h"
#include "launcher/verify/redact.h"
#include "launcher/verify/verification.h"
#include "lib/base/clock.h"
#include "lib/base/dirs.h"
#include "lib/base/file.h"
#include "lib/base/json.h"
#include "lib/base/path.h"
#include "lib/base/str.h"

#define ATTESTATION_FORMAT 1

int attestation_choose(struct verification *verification, const char *typed,
		       const struct strv *words, struct error *err)
{
	const struct job *job = &verification->plan.job;
	autofree char *path = path_absolute(job->project.cwd, typed);
	autofree char *real = dirs_resolve(path);
	autofree char *planted = writable_areas_planted_link(job, path);
	struct stat st;

	if (planted || (lstat(path, &st) == 0 && !S_ISREG(st.st_mode)))
		return error_exit(
			err, STATUS_USAGE,
			"--attest: %s must be a plain file, reached by no link out of the "
			"workspace",
			typed);
	strv_each(word, words) {
		autofree char *named = path_absolute(job->project.cwd, word);
		autofree char *other = dirs_resolve(named);

		if (str_eq(other, real))
			return error_exit(err, STATUS_USAGE, "--attest would overwrite %s", word);
	}
	verification->attestation = take_ptr(&real);
	return 0;
}

static void add_command(cJSON *object, const struct verification *verification)
{
	autoclear(strv) words = { 0 };

	strv_each(word, &verification->command.words) {
		autoclear(redactor) redactor = { .secrets = &verification->secrets };
		struct buf clean = { 0 };

		redactor_feed(&redactor, word, strlen(word), true, &clean);
		strv_take(&words, buf_take(&clean));
	}
	json_add_strings(object, "command", &words);
}

static cJSON *describe(const struct verification *verification, const char *verdict, int status)
{
	autofree char *now = clock_format(time(NULL));
	cJSON *object = cJSON_CreateObject();

	cJSON_AddNumberToObject(object, "format", ATTESTATION_FORMAT);
	json_add_text(object, "verdict", verdict);
	cJSON_AddItemToObject(object, "status",
			      status < 0 ? cJSON_CreateNull() : cJSON_CreateNumber(status));
	cJSON_AddBoolToObject(object, "timed_out", verification->timed_out);
	json_add_text(object, "refusal", verification->command.refusal);
	add_command(object, verification);

	cJSON *contracts = cJSON_AddArrayToObject(object, "contracts");

	array_each(contract, verification->contracts, verification->contract_count) {
		cJSON *item = json_push_object(contracts);

		json_add_text(item, "path", contract->name);
		json_add_text(item, "sha256", contract->sha256);
	}
	json_add_text(object, "tree", verification->staged.tree);
	json_add_text(object, "node", verification->runtime.version);
	json_add_text(object, "tier", verification->tier);
	json_add_text(object, "nvx", NVX_VERSION);
	json_add_text(object, "time", now);
	return object;
}

int attestation_write(const struct verification *verification, const char *verdict, int status,
		      struct error *err)
{
	if (!verification->attestation)
		return 0;

	autojson cJSON *object = describe(verification, verdict, status);
	autofree char *text = json_line(object);
	autofree char *parent = path_parent(verification->attestation);
	autoclose int folder = file_open_exact(parent, O_RDONLY | O_DIRECTORY, err);
	const char *name = path_name(verification->attestation);

	if (folder >= 0 && file_replace(folder, name, text, strlen(text), 0644, err) == 0)
		return 0;
	/* An earlier verdict must not pass for this one. */
	if (folder >= 0)
		unlinkat(folder, name, 0);
	return error_wrap(err, "cannot write the attestation");
}
