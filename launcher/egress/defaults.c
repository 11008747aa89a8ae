#include "launcher/egress/defaults.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/stat.h>

#include "launcher/egress/proxy.h"
#include "lib/base/dirs.h"
#include "lib/base/env.h"
#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/str.h"
#include "lib/gateway/link.h"
#include "lib/sandbox/sandbox.h"
#include "lib/store/record.h"
#include "shims/config.h"

#define KIND "defaults"
#define TOOLS "tools"
#define PROBE_MS 15000

/* The descriptors that the child keeps. */
enum { DONE = 3, AUTHORITY };

struct probe {
	struct sandbox *sandbox;
	struct gateway_link link;
	char *url;
};

/* What changes when the tool does. An archive's files all have one time, so it is the inode's. */
static char *tool_stamp(const struct job *job)
{
	struct stat st;

	if (!job->real_program || stat(job->real_program, &st) < 0)
		return NULL;
	return xasprintf("%jd %jd", (intmax_t)st.st_ctime, (intmax_t)st.st_size);
}

int defaults_recall(struct plan *plan, struct error *err)
{
	struct gateway_spec *spec = &plan->gateway;

	if (!spec->ecosystem)
		return 0;
	autojson cJSON *record = record_read(KIND, ecosystem_names[spec->ecosystem], err);
	autofree char *stamp = tool_stamp(&plan->job);
	const cJSON *tools = json_get(record, TOOLS), *tool;

	if (!record)
		return -1;
	cJSON_ArrayForEach(tool, tools)
		if (json_string(tool, "url"))
			strv_add_new(&spec->defaults, json_string(tool, "url"));
	spec->can_learn =
		stamp && config_sentinel(&plan->job) &&
		!str_eq(stamp, json_string(json_get(tools, plan->job.real_program), "stamp"));
	return 0;
}

static int remember(const struct plan *plan, const char *url, struct error *err)
{
	autoclear(record_edit) edit = { 0 };
	autofree char *stamp = tool_stamp(&plan->job);

	if (record_edit_begin(&edit, KIND, ecosystem_names[plan->gateway.ecosystem], err) < 0)
		return -1;
	cJSON *tools = cJSON_CreateObject();
	const cJSON *other;

	cJSON_ArrayForEach(other, json_get(edit.record, TOOLS))
		if (other->string && !str_eq(other->string, plan->job.real_program) &&
		    access(other->string, F_OK) == 0)
			cJSON_AddItemToObject(tools, other->string, cJSON_Duplicate(other, true));
	cJSON *tool = cJSON_AddObjectToObject(tools, plan->job.real_program);

	cJSON_AddStringToObject(tool, "stamp", stamp);
	cJSON_AddStringToObject(tool, "url", url);
	record_edit_set(&edit, TOOLS, tools);
	return record_edit_commit(&edit, err);
}

static void on_knock(void *context, const struct sockaddr_in *door, int fd)
{
	struct probe *probe = context;

	(void)door;
	gateway_link_send(&probe->link, "door", NULL, fd);
	close(fd);
}

static bool on_message(void *context)
{
	struct probe *probe = context;
	autoclose int fd = -1;
	autojson cJSON *message = message_receive(probe->link.socket, &fd);

	if (message && !str_eq(json_string(message, "type"), "sentinel"))
		return true;
	probe->url = xstrdup(json_string(message, "url"));
	sandbox_kill(probe->sandbox);
	return false;
}

/* The system and the tool, and nothing that the user or a project has set. */
static void plan_empty(struct sandbox_plan *empty, const struct plan *plan)
{
	const struct sandbox_plan *full = &plan->sandbox;

	sandbox_plan_system(empty, dirs_home());
	array_each(mount, full->mounts, full->mount_count)
		if (str_eq(mount->why, "toolchain"))
			sandbox_plan_mount(empty, mount->kind, mount->target, mount->source,
					   mount->why);
	empty->tier = full->tier;
	empty->network = NETWORK_PROXY;
	empty->program = xstrdup(full->program);
	empty->cwd = xstrdup(empty->home);
	strv_add(&empty->argv, plan->job.argv.items[0]);
	strv_add_all(&empty->argv, config_sentinel(&plan->job));
	env_set(&empty->env, "PATH", env_get(&full->env, "PATH"));
	env_set(&empty->env, "HOME", empty->home);
	config_sentinel_plan(&plan->job, empty);
	proxy_plan(empty, &plan->job);
}

static int ask_tool(const struct plan *plan, const char *certificate, struct error *err)
{
	autoclear(sandbox_plan) empty = { 0 };
	autoclear(gateway_spec) spec = { .network = NETWORK_PROXY };
	autoclose int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
	struct probe probe = { 0 };
	const struct sandbox_options options = {
		.stdio = (int[]){ nothing, nothing, nothing },
		.timeout_ms = PROBE_MS,
		.knock = on_knock,
		.context = &probe,
	};

	/* What stands in for a manager, as corepack does, first asks for that manager. */
	strv_add(&spec.sentinels, "/" SENTINEL_PACKAGE);
	strv_addf(&spec.sentinels, "/%s/", plan->job.verdict.manager->name);
	plan_empty(&empty, plan);
	proxy_trust(&empty, certificate, &spec, NULL);
	if (gateway_link_start(&probe.link, &spec, AUTHORITY, err) < 0 ||
	    !(probe.sandbox = sandbox_create(&empty, &options, err)))
		return -1;
	sandbox_watch(probe.sandbox, probe.link.socket, on_message, &probe);

	int status = sandbox_run(probe.sandbox, err);
	autofree char *url = probe.url;

	sandbox_free(probe.sandbox);
	gateway_link_close(&probe.link);
	return status < 0 && !url ? -1 : remember(plan, url, err);
}

static _Noreturn void become_learner(const struct plan *plan, pid_t parent, int done, int authority,
				     const char *certificate)
{
	struct error err = { 0 };

	/* It must not hold the run's own channels open, nor hear the keyboard. */
	done = fcntl(done, F_DUPFD, AUTHORITY + 1);
	authority = fcntl(authority, F_DUPFD, AUTHORITY + 1);
	if (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || getppid() != parent || setsid() < 0 ||
	    dup3(done, DONE, O_CLOEXEC) < 0 || dup3(authority, AUTHORITY, O_CLOEXEC) < 0)
		_exit(STATUS_FAILED);
	closefrom(AUTHORITY + 1);
	_exit(ask_tool(plan, certificate, &err) < 0 &&
	      file_write_all(DONE, err.text, strlen(err.text)) == 0);
}

int defaults_learn(const struct plan *plan, int authority, const char *certificate, pid_t *child,
		   struct error *err)
{
	pid_t parent = getpid();
	int ends[2];

	if (pipe2(ends, O_CLOEXEC) < 0)
		return error_errno(err, "make a pipe");
	autoclose int ours = ends[0];
	autoclose int theirs = ends[1];

	if ((*child = fork()) < 0)
		return error_errno(err, "start a process");
	if (*child == 0)
		become_learner(plan, parent, theirs, authority, certificate);
	return take_fd(&ours);
}
