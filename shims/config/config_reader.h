/* What has been read of the managers' settings so far. Stronger sources are read first. */
#pragma once

#include "shims/config.h"

enum author {
	AUTHOR_USER,
	AUTHOR_PROJECT, /* What it names needs `nvx trust`. */
	AUTHOR_SCRIPT, /* A manager exported it to a script, perhaps from a project's file. */
};

/* One file, or one manager's flags or variables. */
struct config_origin {
	const struct manager_config *config;
	const struct config_source *source;
	enum author author;
	char *name; /* For messages and claims. */
	char *dir; /* The folder of its file, or the current one. */
	const char *base; /* What its relative paths start from. */
	bool holds_secret;
	bool names_way_out; /* A proxy or a CA. */
};

#define ALIAS_OWNER ":" /* No scope and no index has this name. */

/* A setting that has a role, as it is written. */
struct config_finding {
	const struct config_origin *origin;
	enum key_role role;
	char *key; /* As rules spell it. */
	char *owner; /* "" for the default registry. */
	char *value;
};

/* A file for the sandbox's home. */
struct config_copy {
	const char *name;
	const struct config_format *format;
	cJSON *tree;
};

struct config_reader {
	struct job *job;
	const char *root; /* The project whose files count, or NULL. */
	const struct manager_config *own; /* Of the manager that runs, or NULL. */
	struct sandbox_plan *sandbox;
	struct gateway_spec *gateway;
	const char *wanted; /* Keys that are noted even in a manifest that has no rule for them. */

	struct config_origin **origins;
	size_t origin_count;
	struct config_finding *findings;
	size_t finding_count;
	struct config_copy *copies;
	size_t copy_count;

	struct strv approved; /* The project's claims that `nvx trust` has approved, */
	struct strv claims; /* and all that it makes. */
	struct strv left_out; /* A line for each file or registry that cannot be read. */
};

/* Say that something cannot be read, in a notice and in @reading's left_out. Takes @line. */
void reading_leave_out(struct config_reader *reading, enum notice_level level, const char *event,
		       const char *subject, char *line);

/* Takes @name and @dir. The result lives as long as @reading. */
struct config_origin *reading_origin(struct config_reader *reading,
				     const struct manager_config *config,
				     const struct config_source *source, char *name, char *dir);

/* Whether the manager that runs reads @config's settings. */
bool reading_is_own(const struct config_reader *reading, const struct manager_config *config);

/* The strongest setting of @config's, or of its base, with one of the space-separated @keys. */
const struct config_finding *reading_find(const struct config_reader *reading,
					  const struct manager_config *config, const char *keys);

/* The same, or with @users_only the strongest of those that the user wrote. */
const struct config_finding *reading_strongest(const struct config_reader *reading,
					       const struct manager_config *config,
					       const char *keys, bool users_only);

/* The path that the user's strongest such setting names, or NULL. The caller frees it. */
char *reading_path(const struct config_reader *reading, const struct manager_config *config,
		   const char *keys);

/* The absolute path that the manager takes @finding's value for. The caller frees it. */
char *finding_path(const struct config_finding *finding);

/* The tree of the file @name in the sandbox's home, which is made if need be. */
cJSON *reading_copy(struct config_reader *reading, const char *name,
		    const struct config_format *format);

/* Mount the slot's folder @name at @place, or as near as can be. The caller frees the result. */
char *reading_cache(struct config_reader *reading, const char *name, const char *place);

/* Where the scratch home's @name can be mounted, or NULL if nowhere. The caller frees it. */
char *reading_target(const struct config_reader *reading, const char *place);

/* Whether @key, as rules spell it, fits one of the space-separated @patterns. */
bool key_fits(const char *key, const char *patterns);

/* Whether a key in the table @key, or further down, could fit one of them. */
bool key_leads_to(const char *key, const char *patterns);

void config_reader_clear(struct config_reader *reading);
