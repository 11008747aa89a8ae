/* What one run's gateway may do: pure data, sent to it at its start. It holds secrets. */
#pragma once

#include "lib/base/enums.h"
#include "lib/base/strv.h"
#include "lib/checks/check_rules.h"
#include "lib/ecosystems/ecosystem.h"

/* In the sandbox: the gateway's CA with the user's own, and the same with the system's. */
#define GATEWAY_CA_EXTRA "/etc/nvx-gateway/ca-extra.pem"
#define GATEWAY_CA_BUNDLE "/etc/nvx-gateway/ca-bundle.pem"

struct registry {
	enum ecosystem ecosystem;
	char *url; /* No userinfo. */
	char *scope; /* "@corp" when only that scope is mapped to it, else NULL. */
	bool unapproved; /* Only a project file names it: usable if it is a tool's default. */
};

struct credential {
	char *url; /* It goes to this origin only, under this path. NULL: the default registries. */
	char *authorization; /* The header's value. */
};

/* How far the supervisor is to ask tools for their registries. Each takes in the one before. */
enum learn_depth {
	LEARN_LOGIN, /* Only whose login the command's tool sends to its default registry. */
	LEARN_DEFAULT,
	LEARN_BUILT_IN, /* Its other registries too. */
	LEARN_ALL, /* Those of every installed manager. */
};

struct gateway_spec {
	enum network_mode network;
	enum ecosystem ecosystem; /* Of the command, whose default registries count. */
	struct strv allow_hosts;
	struct registry *registries;
	size_t registry_count;
	struct credential *credentials;
	size_t credential_count;
	struct strv defaults; /* URLs of the default registries that are known. */
	struct strv built_in; /* "ECOSYSTEM URL" of the tools' others. A last "*" is any segment. */
	struct strv
		login_reuse; /* Empty, or two URLs: the login for the first goes to the second. */
	bool can_learn; /* The command's tool has yet to be asked for its default. */
	bool can_learn_login; /* Or for @login_reuse. */
	char *agent; /* How the User-Agent of the command's own manager begins, or NULL. */

	/* The user's own way out. A proxy's URL may hold a password. */
	char *https_proxy;
	char *http_proxy;
	char *no_proxy;
	struct strv ca_files;
	struct strv ca_texts; /* PEM */

	/* If not empty: a server on the loopback must be one of these sockets, by inode. */
	struct strv local_servers;

	char *download_dir; /* The shared cache, or NULL. */
	unsigned download_max_mb; /* What one run may add to it. */

	struct check_rules checks;
	bool start_early; /* It will be needed, and should not wait for the first connection. */

	/* Report the URL that comes before one of these, and treat other requests as usual. */
	struct strv sentinels;
};

/* The program that a spec is for. The caller frees it. */
char *gateway_program(void);

/* These copy their strings. Of two credentials for one URL, the later stands. */
void gateway_spec_registry(struct gateway_spec *spec, enum ecosystem ecosystem, const char *url,
			   const char *scope, bool unapproved);
void gateway_spec_credential(struct gateway_spec *spec, const char *url, const char *authorization);

cJSON *gateway_spec_encode(const struct gateway_spec *spec);
void gateway_spec_decode(struct gateway_spec *spec, const cJSON *json);
void gateway_spec_clear(struct gateway_spec *spec);
