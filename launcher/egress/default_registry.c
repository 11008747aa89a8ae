#include "launcher/egress/default_registry.h"

#include <sys/stat.h>

#include "launcher/egress/probe.h"
#include "launcher/toolchain/locate.h"
#include "launcher/toolchain/version_managers.h"
#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/process.h"
#include "lib/base/str.h"
#include "lib/base/url.h"
#include "lib/store/record.h"

#define KIND "defaults"
#define TOOLS "tools" /* The record's entries for default registries. */
#define OTHERS "others"

/* The descriptors that the child keeps. */
enum { DONE = 3, AUTHORITY };

/* Where a probe's entry in the record has the URL that it found. */
static const char *const url_keys[] = {
	[PROBE_DEFAULT] = "url",
	[PROBE_BUILT_IN] = "built_in",
	[PROBE_LENDER] = "lender",
};

/* What changes when the tool does. An archive's files all have one time, so it is the inode's. */
static char *tool_stamp(const struct probe *probe)
{
	struct stat st;

	if (stat(probe->program, &st) < 0)
		return NULL;
	return xasprintf("%jd %jd", (intmax_t)st.st_ctime, (intmax_t)st.st_size);
}

static char *entry_key(const struct probe *probe)
{
	return probe->name ? xasprintf("%s %s", probe->tool, probe->name) : xstrdup(probe->tool);
}

static const char *section_of(const struct probe *probe)
{
	return probe->role == PROBE_DEFAULT ? TOOLS : OTHERS;
}

static const cJSON *entry_of(const cJSON *record, const struct probe *probe)
{
	autofree char *key = entry_key(probe);

	return json_get(json_get(record, section_of(probe)), key);
}

static bool is_due(const cJSON *record, const struct probe *probe)
{
	autofree char *stamp = tool_stamp(probe);

	return stamp && !str_eq(stamp, json_string(entry_of(record, probe), "stamp"));
}

static void list_own(struct probes *probes, const struct plan *plan)
{
	if (plan->job.manager && plan->job.real_program)
		probes_add_own(probes, &plan->job, plan->sandbox.program);
}

static void recall_own(const struct plan *plan, struct gateway_spec *spec, const cJSON *record)
{
	autoclear(probes) own = { 0 };

	list_own(&own, plan);
	spec->can_learn = spec->can_learn_login = false;
	array_each(probe, own.items, own.len) {
		const char *lender = json_string(entry_of(record, probe), url_keys[PROBE_LENDER]);
		const char *borrower = json_string(json_get(json_get(record, TOOLS), probe->tool),
						   url_keys[PROBE_DEFAULT]);

		if (probe->role == PROBE_DEFAULT)
			spec->can_learn |= is_due(record, probe);
		if (probe->role == PROBE_LENDER)
			spec->can_learn_login |= spec->credential_count && is_due(record, probe);
		if (lender && borrower && !spec->login_reuse.len)
			strv_add_all(&spec->login_reuse, WORDS(lender, borrower));
	}
}

static void recall_entries(struct gateway_spec *spec, enum ecosystem ecosystem,
			   const cJSON *entries)
{
	const cJSON *entry;

	cJSON_ArrayForEach(entry, entries) {
		const char *built_in = json_string(entry, url_keys[PROBE_BUILT_IN]);
		const char *url = built_in ?: json_string(entry, url_keys[PROBE_DEFAULT])
					   ?: json_string(entry, url_keys[PROBE_LENDER]);
		autofree char *line =
			url ? xasprintf("%s %s", ecosystem_row(ecosystem)->name, url) : NULL;

		if (url && !built_in && ecosystem == spec->ecosystem)
			strv_add_new(&spec->defaults, url);
		else if (url)
			strv_add_new(&spec->built_in, line);
	}
}

int default_registry_recall(const struct plan *plan, struct gateway_spec *spec, struct error *err)
{
	for (enum ecosystem each = ECOSYSTEM_FIRST; each < ECOSYSTEM_COUNT; each++) {
		autojson cJSON *record = record_read(KIND, ecosystem_row(each)->name, err);

		if (!record)
			return -1;
		recall_entries(spec, each, json_get(record, TOOLS));
		recall_entries(spec, each, json_get(record, OTHERS));
		if (each == spec->ecosystem)
			recall_own(plan, spec, record);
	}
	return 0;
}

static int remember(const struct probe *probe, const char *url, struct error *err)
{
	autoclear(record_edit) edit = { 0 };
	autofree char *stamp = tool_stamp(probe);
	autofree char *key = entry_key(probe);

	if (record_edit_begin(&edit, KIND, ecosystem_row(probe->manager->ecosystem)->name, err) < 0)
		return -1;
	cJSON *tools = cJSON_CreateObject();
	const cJSON *other;

	cJSON_ArrayForEach(other, json_get(edit.record, section_of(probe)))
		if (other->string && !str_eq(other->string, key) &&
		    access(json_string(other, "program") ?: other->string, F_OK) == 0)
			cJSON_AddItemToObject(tools, other->string, cJSON_Duplicate(other, true));
	cJSON *entry = cJSON_AddObjectToObject(tools, key);

	cJSON_AddStringToObject(entry, "program", probe->program);
	cJSON_AddStringToObject(entry, "stamp", stamp);
	cJSON_AddStringToObject(entry, url_keys[probe->role], url);
	record_edit_set(&edit, section_of(probe), tools);
	return record_edit_commit(&edit, err);
}

/* A version manager's shim is no tool, and what it leads to is not shown in the sandbox. */
static void list_installed(struct probes *probes, const struct plan *plan,
			   const struct manager *manager)
{
	autofree char *program = locate_program(manager->name, plan->job.project.root, NULL);

	if (program && !version_manager_is_shim(program))
		probes_add(probes, manager, program);
}

static void list_probes(struct probes *probes, const struct plan *plan, enum learn_depth depth)
{
	list_own(probes, plan);
	if (depth >= LEARN_BUILT_IN && plan->job.manager)
		list_installed(probes, plan, plan->job.manager);
	for (const struct manager *const *each = managers; depth == LEARN_ALL && *each; each++)
		list_installed(probes, plan, *each);
}

static bool is_wanted(const struct probe *probe, enum learn_depth depth)
{
	if (depth == LEARN_LOGIN)
		return probe->role == PROBE_LENDER || !probe->name;
	return probe->role == PROBE_DEFAULT ||
	       (probe->role == PROBE_BUILT_IN && depth >= LEARN_BUILT_IN);
}

/* Run @probe unless its answer is known. *@url is set only by a new answer. */
static int ask_tool(const struct plan *plan, struct gateway_spec *spec, const struct probe *probe,
		    char **url, struct error *err)
{
	autojson cJSON *record =
		record_read(KIND, ecosystem_row(probe->manager->ecosystem)->name, err);

	if (!record || !is_due(record, probe))
		return record ? 0 : -1;
	if (probe_run(probe, plan, spec, url, err) < 0)
		return -1;
	if (!*url && probe->fetches && !probe->name)
		return error_set(err, "%s could not be fetched and run", probe->argv.items[1]);
	if (*url && probe->family) {
		autofree char *member = *url;

		member[strlen(member) - 1] = '\0';
		*url = xasprintf("%.*s/*/", (int)(strrchr(member, '/') - member), member);
	}
	return remember(probe, *url, err) < 0 ? -1 : default_registry_recall(plan, spec, err);
}

static bool is_on(const char *text, const struct host *host)
{
	autoclear(url) url = { 0 };

	return text && url_parse(&url, text, NULL) == 0 && host_eq(&url.host, host);
}

/* A tool that fails is asked no more, and the others still are. */
static int ask_tools(const struct plan *plan, struct gateway_spec *spec,
		     const struct defaults_query *query, struct error *err)
{
	autoclear(probes) probes = { 0 };
	const char *failed = NULL;

	list_probes(&probes, plan, query->depth);
	array_each(probe, probes.items, probes.len) {
		autofree char *url = NULL;

		if (!is_wanted(probe, query->depth) || str_eq(probe->tool, failed))
			continue;
		if (ask_tool(plan, spec, probe, &url, err) < 0)
			failed = probe->tool;
		if (query->depth != LEARN_LOGIN && is_on(url, &query->host) &&
		    probe->manager->ecosystem == plan->gateway.ecosystem)
			break;
	}
	return failed ? -1 : 0;
}

static _Noreturn void become_learner(struct plan plan, struct gateway_spec *spec,
				     const struct defaults_query *query)
{
	struct error err = { 0 };

	plan.ca.fd = AUTHORITY;
	_exit(ask_tools(&plan, spec, query, &err) < 0 &&
	      file_write_all(DONE, err.text, strlen(err.text)) == 0);
}

int default_registry_search(const struct plan *plan, struct gateway_spec *spec,
			    const struct defaults_query *query, pid_t *child, struct error *err)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC) < 0)
		return error_errno(err, "make a pipe");
	autoclose int ours = ends[0];
	autoclose int theirs = ends[1];

	/* It must not hold the run's own channels open, nor hear the keyboard. */
	const struct process how = {
		PROCESS_FDS(PROCESS_FD_SAME, PROCESS_FD_SAME, PROCESS_FD_SAME, theirs, plan->ca.fd),
		.own_session = true,
		.dies_with_parent = true,
	};

	if ((*child = process_fork(&how, err)) < 0)
		return -1;
	if (*child == 0)
		become_learner(*plan, spec, query);
	return take_fd(&ours);
}
