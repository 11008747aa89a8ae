/* nvx allow: store a grant. */
#include "launcher/args.h"
#include "launcher/commands/commands.h"
#include "launcher/commands/context.h"
#include "launcher/commands/grant_words.h"
#include "launcher/report.h"
#include "lib/base/dirs.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"
#include "lib/policy/values.h"

static bool is_stored(const struct grants *grants, const struct grant *wanted)
{
	array_each(grant, grants->items, grants->len) {
		bool same_tool = wanted->tool ? grant_is_for(grant, wanted->tool, wanted->ecosystem)
					      : !grant->tool;

		if (same_tool && str_eq(grant->kind, wanted->kind) &&
		    str_eq(grant->value, wanted->value) &&
		    (!wanted->ecosystem || grant->ecosystem == wanted->ecosystem))
			return true;
	}
	return false;
}

static int check_floor(const struct policy *policy, const char *kind, const char *value,
		       struct error *err)
{
	key_each(key)
		if (policy->enforced && str_eq(key->grant, kind) && key_loosens(key, policy, value))
			return error_exit(err, STATUS_REFUSED,
					  "cannot allow %s %s: it loosens " POLICY_SYSTEM_FILE
					  ", which is enforced",
					  kind, value);
	return 0;
}

/* Every contained command would be refused for such a grant. */
static int check_path(const char *kind, const char *value, struct error *err)
{
	if (!str_in(kind, WORDS("read", "write")))
		return 0;
	autofree char *real = dirs_resolve(value);

	if (str_eq(real, "/"))
		return error_exit(err, STATUS_REFUSED,
				  "/ cannot be granted: name the folders that are needed");
	if (path_within(real, dirs_state()) || path_within(real, dirs_cache()) ||
	    (str_eq(kind, "write") && path_within(real, dirs_config())))
		return error_exit(err, STATUS_REFUSED, "%s is nvx's own, and cannot be granted",
				  value);
	return 0;
}

static int store(const char *root, struct grant *grant, const struct strv *values,
		 struct error *err)
{
	autoclear(grants) grants = { 0 };

	if (grants_edit(&grants, root, err) < 0)
		return -1;
	strv_each(value, values) {
		grant->value = value;
		if (!is_stored(&grants, grant))
			grants_add(&grants, grant);
	}
	return grants_commit(&grants, err);
}

/* A grant that can have no effect would otherwise look like a fault of nvx. */
static const char *caveat(const struct policy *policy, const struct grant *grant)
{
	const struct policy_key *key = grant_words_key(grant->kind, NULL);

	if (key->spell == value_path && access(grant->value, F_OK) < 0)
		return " It does not exist yet.";
	if (key->spell == value_host && policy->network < NETWORK_PROXY)
		return " The network mode here reaches no host.";
	return "";
}

static void announce(const struct project_context *place, const char *root,
		     const struct grant *grant)
{
	autofree char *words = grant_words_show(grant, !root);

	report_line("Allowed %s %s%s%s %s%s.%s", grant->kind, grant->value,
		    grant->tool ? " for " : "", grant->tool ? grant->tool : "",
		    root ? "in " : "everywhere", root ? place->shown : "",
		    caveat(&place->policy, grant));
	context_record_decision("allow", "grant_added", words, root);
}

int cmd_allow(const struct invocation *call, struct error *err)
{
	const char *typed_tool = NULL;
	bool global = false;
	const struct arg options[] = {
		{ "--tool", .value = &typed_tool },
		{ "--global", .flag = &global },
		{ 0 },
	};
	autoclear(strv) words = { 0 };
	autoclear(strv) values = { 0 };
	autoclear(project_context) place = { 0 };

	if (args_parse(call->args, options, &words, SIZE_MAX, err) < 0)
		return -1;
	if (words.len < 2)
		return error_exit(err, STATUS_USAGE,
				  "usage: nvx allow host|read|write|env|connect|package|advisory "
				  "VALUE... [--tool NAME] [--global]");

	autofree char *tool = xstrdup(typed_tool);
	struct grant grant = { .kind = words.items[0] };

	if ((tool && grant_words_tool(&grant, tool, err) < 0) ||
	    context_may_decide("allow", err) < 0 || context_load(&place, NULL, NULL, err) < 0)
		return -1;
	for (size_t i = 1; i < words.len; i++) {
		char *value = grant_words_value(grant.kind, words.items[i], place.project.cwd, err);

		if (!value)
			return -1;
		strv_take(&values, value);
		if (check_floor(&place.policy, grant.kind, value, err) < 0 ||
		    check_path(grant.kind, value, err) < 0)
			return -1;
	}

	const char *root = global ? NULL : place.project.root;

	if ((!global && context_need_project(&place, "add --global", err) < 0) ||
	    store(root, &grant, &values, err) < 0)
		return -1;
	strv_each(value, &values) {
		grant.value = value;
		announce(&place, root, &grant);
	}
	return 0;
}
