#include "shims/runtimes.h"

#include "lib/base/str.h"

_Static_assert(ECOSYSTEM_COUNT == ECOSYSTEM_PYPI + 1, "each ecosystem must have its runtime here");

/* "etc" may hold a token. */
const struct prefix_layout runtime_prefixes[] = {
	{ "include/node", true, "include/node" },
	{ "include/node", false, "bin lib" },
	{ "conda-meta", false, "bin lib lib64 include share ssl/openssl.cnf" },
	{ "pyvenv.cfg", false, "bin lib lib64 pyvenv.cfg" },
	{ "bin/python3", false, "bin lib include" },
	{ "../../../Cellar", false, "../../../Cellar ../../../opt ../../../lib" }, /* Homebrew. */
	{ 0 },
};

bool runtime_is_common(const char *path)
{
	return str_matches(path, WORDS("/*/node", "/*/nodejs"));
}

bool runtime_has_command(const char *name)
{
	return str_in(name, WORDS("node", "python", "python3"));
}
