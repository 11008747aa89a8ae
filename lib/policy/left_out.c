#include "lib/policy/left_out.h"

#include "lib/base/dirs.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "lib/policy/policy_file.h"

#define NAMED_MAX 3

const char *const outcome_reasons[] = {
	[OUTCOME_UNTRUSTED] = "this version of the file is not trusted",
	[OUTCOME_ENFORCED] = (POLICY_SYSTEM_FILE " is enforced"),
	[OUTCOME_MISPLACED] = "it is not this file's to set",
};

static const struct cause {
	enum outcome outcome;
	const char *event;
	const char *fix;
} causes[] = {
	{ OUTCOME_UNTRUSTED, "policy_untrusted", "nvx trust" },
	{ OUTCOME_ENFORCED, "policy_enforced", NULL },
	{ OUTCOME_MISPLACED, "policy_misplaced", NULL },
};

/* Whether a run of @tool is without what @setting would have given. */
static bool is_missed(const struct setting *setting, const struct policy *policy,
		      const struct grantee *tool)
{
	const struct grantee *grantee = &setting->grantee;

	if (grantee->kind == GRANTEE_TOOL && !grantee_same(grantee, tool))
		return false;

	/* A grant or a flag may have given the same. */
	return grantee->kind || setting->outcome != OUTCOME_UNTRUSTED ||
	       key_loosens(setting->key, policy, setting->value);
}

static void add_setting(struct buf *named, const struct setting *setting)
{
	autofree char *heading = grantee_heading(&setting->grantee);

	buf_addf(named, "%s%s%s%s = %.100s", named->len ? ", " : "", heading, *heading ? " " : "",
		 *heading && setting->key->scoped_name ? setting->key->scoped_name
						       : key_leaf(setting->key),
		 setting->value);
}

static void report_cause(const struct setting *first, const struct setting *end,
			 const struct cause *cause, const struct policy *policy,
			 const struct grantee *tool, struct notices *notices)
{
	autoclear(buf) named = { 0 };
	size_t count = 0;

	for (const struct setting *setting = first; setting < end; setting++) {
		if (setting->outcome != cause->outcome || !is_missed(setting, policy, tool))
			continue;
		if (count++ < NAMED_MAX)
			add_setting(&named, setting);
	}
	if (!count)
		return;
	if (count > NAMED_MAX)
		buf_addf(&named, " and %zu more", count - NAMED_MAX);

	autofree char *origin = path_abbreviate(dirs_home(), first->origin);

	notice_add(notices, NOTICE_WARNING, cause->event, first->origin, cause->fix,
		   "%s: left out %s: %s", origin, buf_str(&named), outcome_reasons[cause->outcome]);
}

static void report_foreign(const struct policy_file *source, struct notices *notices)
{
	autofree char *origin = path_abbreviate(dirs_home(), source->path);
	autofree char *keys = strv_join(&source->foreign, ", ");

	notice_add(notices, NOTICE_WARNING, "policy_foreign_keys", source->path, NULL,
		   "%s: ignored keys that only the Go program nvx has: %s", origin, keys);
}

void left_out_report(const struct policy *policy, const struct policy_query *query,
		     struct notices *notices)
{
	autoclear(grantee) tool = { GRANTEE_TOOL, xstrdup(query->tool), query->ecosystem };
	const struct setting *end = policy->settings + policy->setting_count;

	for (const struct setting *first = policy->settings, *next; first < end; first = next) {
		for (next = first; next < end && next->origin == first->origin;)
			next++;
		array_each(cause, causes, ARRAY_LEN(causes))
			report_cause(first, next, cause, policy, &tool, notices);
	}
	array_each(source, policy->sources, policy->source_count)
		if ((*source)->foreign.len)
			report_foreign(*source, notices);
}
