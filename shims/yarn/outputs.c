/* Where Yarn can be told to write. */
#include "shims/outputs.h"

#include "lib/base/path.h"
#include "shims/yarn/release.h"
#include "shims/yarn/yarn.h"

static const struct output_rule rules[] = {
	{ OUTPUT_CACHE, .option = "cache-folder", .keys = "cachefolder *.cachefolder",
	  .variable = "YARN_CACHE_FOLDER", .only = "v[0-9] *.zip .gitignore" },
	{ OUTPUT_FILE, "pack", .option = "filename", .signs = GZIP_SIGN },

	/* Yarn 1 */
	{ OUTPUT_CACHE, .option = "preferred-cache-folder", .keys = "preferredcachefolder",
	  .only = "v[0-9]" },
	{ OUTPUT_FOLDER, .option = "modules-folder", .keys = "modulesfolder *.modulesfolder",
	  .usual = "node_modules", .signs = ".yarn-integrity" },
	{ OUTPUT_FOLDER, .keys = "yarnofflinemirror", .only = "*.tgz *.git-* .gitkeep" },

	/* Later Yarns. For Yarn 1 the global folder is that of `yarn global`. */
	{ OUTPUT_CACHE, NULL, yarn_is_berry, .keys = "globalfolder",
	  .variable = "YARN_GLOBAL_FOLDER", .only = "cache index metadata store telemetry.json" },
	{ OUTPUT_FOLDER, .keys = "pnpunpluggedfolder", .only = "*-npm-* *-virtual-* *-patch-*" },
	{ OUTPUT_FOLDER, .keys = "pnpmstorefolder", .only = "*-npm-* *-virtual-* *-patch-*" },
	{ OUTPUT_FILE, .keys = "installstatepath", .variable = "YARN_INSTALL_STATE_PATH",
	  .signs = GZIP_SIGN },
	{ OUTPUT_TEMPORARY, "patch", .usual = "." },
	{ OUTPUT_INPUT, "patch-commit", .operand = 1, .derive = path_parent,
	  .signs = ".yarn-patch.json" },
	{ OUTPUT_FOLDER, "patch-commit", .keys = "patchfolder", .only = "*.patch" },
	{ OUTPUT_FILE, "pack", .option = "out", .signs = GZIP_SIGN },
	{ 0 },
};

const struct output_table yarn_outputs = { rules, "cwd", ".yarn/berry .yarn/cache" };
