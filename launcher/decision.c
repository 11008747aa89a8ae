#include "launcher/decision.h"

#include <stdio.h>

#include "launcher/locate.h"
#include "launcher/report.h"
#include "lib/base/dirs.h"
#include "lib/base/path.h"
#include "lib/sandbox/sandbox.h"
#include "lib/store/audit.h"

int place_find(struct place *place, struct error *err)
{
	if (locate_project(&place->project, NULL, NULL, err) < 0)
		return -1;
	if (place->project.root)
		place->shown = path_abbreviate(dirs_home(), place->project.root);
	return 0;
}

int place_load(struct place *place, const struct policy_flags *flags, const char *tool,
	       struct error *err)
{
	autoclear(notices) unused = { 0 };

	if (place_find(place, err) < 0)
		return -1;

	const struct policy_query query = {
		.root = place->project.root, .cwd = place->project.cwd, .tool = tool, .flags = flags
	};

	return policy_load(&place->policy, &query, &unused, err);
}

int place_need_project(const struct place *place, const char *advice, struct error *err)
{
	if (place->project.root)
		return 0;
	return error_exit(err, STATUS_USAGE, "%s is not a project: run this in one%s%s",
			  place->project.cwd, advice ? ", or " : "", advice ? advice : "");
}

void place_clear(struct place *place)
{
	project_clear(&place->project);
	policy_clear(&place->policy);
	free(take_ptr(&place->shown));
}

int decision_permitted(const char *verb, struct error *err)
{
	if (!sandbox_inside())
		return 0;
	return error_exit(err, STATUS_REFUSED,
			  "contained code cannot run `nvx %s`; run it from your own shell", verb);
}

void decision_record(const char *verb, const char *event, const char *subject, const char *root)
{
	struct error err = { 0 };

	if (audit_decision(verb, event, subject, root, &err) < 0)
		report_error(&err);
}
