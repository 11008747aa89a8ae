#include "shims/yarn/above.h"

#include "lib/base/env.h"
#include "lib/base/path.h"

static const char preload[] =
	"const fs = require('fs');\n"
	"function pick(path) {\n"
	"  try {\n"
	"    if (/\\/\\.(npmrc|yarnrc|yarnrc\\.yml)$/.test(path)) fs.closeSync(fs.openSync(path, 'r'));\n"
	"  } catch (error) {\n"
	"    if (error.code === 'EACCES') return '/dev/null';\n"
	"  }\n"
	"  return path;\n"
	"}\n"
	"for (const name of ['readFile', 'readFileSync']) {\n"
	"  const real = fs[name];\n"
	"  fs[name] = (path, ...rest) => real(pick(path), ...rest);\n"
	"}\n";

void above_plan(struct reading *reading)
{
	struct sandbox_plan *sandbox = reading->sandbox;
	autofree char *path = path_join(sandbox->home, ".nvx/unreadable-settings.cjs");

	if (sandbox->tier == TIER_NAMESPACES)
		return;
	sandbox_plan_mount(sandbox, MOUNT_TEXT, path, preload, "settings");
	strv_addf(&sandbox->landlock_env, "NODE_OPTIONS=--require \"%s\" %s", path,
		  env_get(&sandbox->env, "NODE_OPTIONS") ?: "");
}
