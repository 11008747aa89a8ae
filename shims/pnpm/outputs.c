/* Where pnpm can be told to write. */
#include "shims/outputs.h"

#include "shims/pnpm/pnpm.h"

#define PATCH_STATE "node_modules/.pnpm_patches/state.json"
#define VARIABLES(name) "pnpm_config_" name " npm_config_" name

static const struct output_rule rules[] = {
	{ OUTPUT_CACHE, .option = "store-dir", .keys = "storedir",
	  .variable = VARIABLES("store_dir"), .only = "v[0-9] v[0-9][0-9]" },
	{ OUTPUT_CACHE, .option = "cache-dir", .keys = "cachedir",
	  .variable = VARIABLES("cache_dir"), .signs = "metadata* dlx v[0-9][0-9] lockfile-*" },
	{ OUTPUT_CACHE, .option = "state-dir", .keys = "statedir",
	  .variable = VARIABLES("state_dir"), .signs = "pnpm-state.json" },
	{ OUTPUT_FOLDER, .option = "modules-dir", .keys = "modulesdir", .usual = "node_modules",
	  .from_root = true, .signs = ".modules.yaml" },
	{ OUTPUT_FOLDER, .option = "virtual-store-dir", .keys = "virtualstoredir",
	  .from_root = true, .signs = "lock.yaml" },
	{ OUTPUT_FOLDER, .option = "lockfile-dir", .keys = "lockfiledir",
	  .only = "pnpm-lock.yaml node_modules" },
	{ OUTPUT_NEW_FOLDER, "deploy", .operand = 1, .signs = "node_modules" },
	{ OUTPUT_NEW_FOLDER, "patch", .option = "edit-dir", .record = PATCH_STATE },
	{ OUTPUT_INPUT_COPY, "patch-commit", .operand = 1, .record = PATCH_STATE },
	{ OUTPUT_FOLDER, "patch-commit,patch-remove", .option = "patches-dir", .keys = "patchesdir",
	  .from_root = true, .only = "*.patch" },
	{ OUTPUT_ARCHIVES, "pack", .option = "pack-destination", .only = "*.tgz" },
	{ OUTPUT_FILE, "pack", .option = "out", .signs = GZIP_SIGN },
	{ OUTPUT_FILE, "sbom", .option = "out", .signs = "{" },
	{ 0 },
};

const struct output_table pnpm_outputs = { rules, "dir prefix",
					   ".local/share/pnpm/store .local/state/pnpm" };
