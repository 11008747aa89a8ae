/* Where npm can be told to write. */
#include "shims/outputs.h"

#include "lib/base/str.h"
#include "shims/npm/npm.h"

static bool commits(const struct job *job)
{
	return str_eq(strv_words(&job->cmdline.operands)[0], "commit");
}

static bool extracts(const struct job *job)
{
	return !commits(job) && !str_in(strv_words(&job->cmdline.operands)[0], WORDS("ls", "rm"));
}

static const struct output_rule rules[] = {
	{ OUTPUT_CACHE, .option = "cache", .keys = "cache", .variable = "npm_config_cache",
	  .signs = "_cacache _logs _npx _update-notifier-last-checked" },
	{ OUTPUT_CACHE, .option = "logs-dir", .keys = "logsdir", .variable = "npm_config_logs_dir",
	  .only = "*Z-*.log *Z-*.json *Z-*.txt" },
	{ OUTPUT_ARCHIVES, "pack", .option = "pack-destination", .keys = "packdestination",
	  .variable = "npm_config_pack_destination", .usual = ".", .only = "*.tgz" },
	{ OUTPUT_TEMPORARY, "patch", extracts, .usual = "." },
	{ OUTPUT_FOLDER, "patch", extracts, "edit-dir", .keys = "editdir" },
	{ OUTPUT_NEW_FOLDER, "patch", commits, .operand = 2 },
	{ OUTPUT_FOLDER, "patch", .option = "patches-dir", .keys = "patchesdir",
	  .only = "*.patch" },
	{ 0 },
};

const struct output_table npm_outputs = { rules, .homes = ".npm" };
