#include "lib/policy/scoped.h"

#include "lib/base/mem.h"
#include "lib/base/str.h"

static struct strv *package_list(struct package_grants *package, const struct policy_key *key)
{
	return (struct strv *)((char *)package + key->package_offset);
}

static struct package_grants *find_package(const struct policy *policy, const char *name)
{
	array_each(package, policy->package_grants, policy->package_grant_count)
		if (str_eq(package->name, name))
			return package;
	return NULL;
}

const struct package_grants *policy_package(const struct policy *policy, const char *name)
{
	return find_package(policy, name);
}

void scoped_add_package(struct policy *policy, const char *name, const struct policy_key *key,
			const char *value)
{
	struct package_grants *package = find_package(policy, name);

	if (!package) {
		package = array_push(policy->package_grants, policy->package_grant_count);
		*package = (struct package_grants){ .name = xstrdup(name) };
	}
	strv_add_new(package_list(package, key), value);
}

static void clear_package(struct package_grants *package)
{
	free(package->name);
	key_each(key)
		if (key->scoped_name)
			strv_clear(package_list(package, key));
}

void scoped_clear_packages(struct policy *policy)
{
	array_each(package, policy->package_grants, policy->package_grant_count)
		clear_package(package);
	clear_package(&policy->own_grants);
	free(policy->package_grants);
}

bool scoped_in_floor(const struct policy *policy, const struct grantee *code,
		     const struct policy_key *key, const char *value)
{
	array_each(setting, policy->settings, policy->setting_count) {
		if (setting->layer > LAYER_SYSTEM)
			break;
		if (setting->key == key && str_eq(setting->value, value) &&
		    (!setting->grantee.ecosystem || code->ecosystem) &&
		    grantee_covers(&setting->grantee, code))
			return true;
	}
	return false;
}

static bool is_scoped_to(const struct setting *setting, const struct grantee *code)
{
	return setting->grantee.kind && setting->outcome <= OUTCOME_TRUSTED &&
	       grantee_covers(&setting->grantee, code);
}

bool policy_has_own_grants(const struct policy *policy, const struct grantee *code)
{
	array_each(setting, policy->settings, policy->setting_count)
		if (is_scoped_to(setting, code))
			return true;
	return false;
}

void policy_apply_own_grants(struct policy *policy, const struct grantee *code)
{
	array_each(setting, policy->settings, policy->setting_count) {
		struct strv *plain = (struct strv *)((char *)policy + setting->key->offset);

		if (is_scoped_to(setting, code) && strv_add_new(plain, setting->value))
			strv_add(package_list(&policy->own_grants, setting->key), setting->value);
	}
}
