#include "shims/concurrency.h"

#include "lib/base/env.h"
#include "lib/base/mem.h"

static const char *const variables[] = {
	"npm_config_maxsockets",    "pnpm_config_network_concurrency",
	"YARN_NETWORK_CONCURRENCY", "BUN_CONFIG_MAX_HTTP_REQUESTS",
	"UV_CONCURRENT_DOWNLOADS",
};

void concurrency_limit(struct strv *env, unsigned downloads)
{
	autofree char *value = xasprintf("%u", downloads);

	array_each(name, variables, ARRAY_LEN(variables))
		env_set(env, *name, value);
}
