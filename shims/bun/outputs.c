/* Where Bun can be told to write. */
#include "shims/outputs.h"

#include "shims/bun/bun.h"

#define CACHE "BUN_INSTALL_CACHE_DIR"
#define CACHED "*@@@[0-9]* *.npm .tmp"

static const struct output_rule rules[] = {
	/* The variable takes precedence over the option. */
	{ OUTPUT_CACHE, .variable = CACHE, .signs = CACHED },
	{ OUTPUT_CACHE, .option = "cache-dir", .keys = "install/cache install/cache/dir",
	  .variable = CACHE, .signs = CACHED },
	{ OUTPUT_FOLDER, .usual = "node_modules", .from_root = true, .signs = ".bin .bun" },
	{ OUTPUT_FOLDER, "patch,patch-commit", .option = "patches-dir", .only = "*.patch" },
	{ OUTPUT_ARCHIVES, "pm pack", .option = "destination", .only = "*.tgz" },
	{ OUTPUT_FILE, "pm pack", .option = "filename", .signs = GZIP_SIGN },
	{ 0 },
};

const struct output_table bun_outputs = { rules, "cwd", ".bun/install/cache" };
