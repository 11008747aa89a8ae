/* The commands that make a manager show the registries that are built into it. */
#pragma once

#include "shims/manager.h"

enum probe_role {
	PROBE_DEFAULT,
	PROBE_BUILT_IN, /* Used only for some packages, or with some option. */
	PROBE_LENDER, /* The manager sends that registry's login to its default one too. */
};

struct probe {
	enum probe_role role;
	const struct manager *manager;
	char *program; /* The file to run. */
	char *tool; /* Which tool that is: its real path, and any version that it fetches. */
	const char *name; /* Among the tool's probes. NULL for that of its default registry. */
	struct strv argv;
	const char *variable; /* "NAME=VALUE", or NULL. */
	const char *sentinel; /* What follows the registry's URL in the request. */
	bool family; /* That URL's last segment is one choice of many. */
	bool fetches; /* @program downloads the manager first. */
};

struct probes {
	struct probe *items;
	size_t len;
};

/* Add those of the tool that @job runs as @program. */
void probes_add_own(struct probes *probes, const struct job *job, const char *program);

/* Add those of @manager, whose main command is @program, unless they are there. */
void probes_add(struct probes *probes, const struct manager *manager, const char *program);

void probes_clear(struct probes *probes);

/* A job with just the manager and the command's name of @probe. It owns nothing. */
struct job probe_job(const struct probe *probe);

/* Add the variables of @probe to @env. It may take some from the run's own, @run_env. */
void probe_set_env(const struct probe *probe, const struct strv *run_env, struct strv *env);
