#include "shims/yarn/parent_folders.h"

#include "lib/base/env.h"
#include "lib/base/path.h"

static const char preload[] =
	"const fs = require('fs');\n"
	"function pick(path, instead) {\n"
	"  try {\n"
	"    if (/(^|\\/)(\\.(npmrc|yarnrc|yarnrc\\.yml)|package\\.json)$/.test(path))\n"
	"      fs.closeSync(fs.openSync(path, 'r'));\n"
	"  } catch (error) {\n"
	"    if (error.code === 'EACCES') return instead;\n"
	"  }\n"
	"  return path;\n"
	"}\n"
	"for (const name of ['readFile', 'readFileSync', 'exists', 'existsSync']) {\n"
	"  const real = fs[name], instead = /^read/.test(name) ? '/dev/null' : '/dev/null/absent';\n"
	"  fs[name] = new Proxy(real, { apply: (_, self, [path, ...rest]) =>\n"
	"    real.call(self, pick(path, instead), ...rest) });\n"
	"}\n"
	/* Started by a dependency's script, Yarn 1 looks through the project for a README. */
	"const readdir = fs.readdir;\n"
	"if (/\\/yarn(\\.js)?$/.test(process.argv[1]))\n"
	"  fs.readdir = (path, ...rest) => {\n"
	"    const done = rest.pop(), isAbove = process.cwd().startsWith(`${path}/`);\n"
	"    readdir(path, ...rest, (error, names) =>\n"
	"      isAbove && error && error.code === 'EACCES' ? done(null, []) : done(error, names));\n"
	"  };\n";

void parent_folders_plan(struct config_reader *reading)
{
	struct sandbox_plan *sandbox = reading->sandbox;
	autofree char *path = path_join(sandbox->home, ".nvx/unreadable-settings.cjs");

	sandbox_plan_mount(sandbox, MOUNT_TEXT, path, preload, ROLE_SETTINGS);
	strv_addf(&sandbox->landlock_env, "NODE_OPTIONS=--require \"%s\" %s", path,
		  env_get(&sandbox->env, "NODE_OPTIONS") ?: "");
}
