#include "lib/gateway_api/gateway_spec.h"

#include "lib/base/dirs.h"
#include "lib/base/mem.h"
#include "lib/base/path.h"
#include "lib/base/str.h"

#define MEMBER(name)                                                                               \
	{                                                                                          \
#name, offsetof(struct gateway_spec, name)                                         \
	}

static const struct spec_member {
	const char *key;
	size_t offset;
} strings[] = {
	MEMBER(https_proxy), MEMBER(http_proxy), MEMBER(no_proxy),
	MEMBER(agent), MEMBER(download_dir),
}, lists[] = {
	MEMBER(allow_hosts),
	MEMBER(built_in),
	MEMBER(ca_files),
	MEMBER(ca_texts),
	MEMBER(defaults),
	MEMBER(local_servers),
	MEMBER(login_reuse),
	MEMBER(sentinels),
};

char *gateway_program(void)
{
	return path_join(dirs_prefix(), "libexec/nvx/nvx-gateway");
}

static void *member_of(const struct gateway_spec *spec, const struct spec_member *member)
{
	return (char *)spec + member->offset;
}

void gateway_spec_registry(struct gateway_spec *spec, enum ecosystem ecosystem, const char *url,
			   const char *scope, bool unapproved)
{
	array_each(known, spec->registries, spec->registry_count) {
		if (known->ecosystem == ecosystem && str_eq(known->url, url) &&
		    (known->scope ? str_eq(known->scope, scope) : !scope)) {
			known->unapproved = known->unapproved && unapproved;
			return;
		}
	}
	*array_push(spec->registries, spec->registry_count) = (struct registry){
		.ecosystem = ecosystem,
		.url = xstrdup(url),
		.scope = xstrdup(scope),
		.unapproved = unapproved,
	};
}

void gateway_spec_credential(struct gateway_spec *spec, const char *url, const char *authorization)
{
	array_each(known, spec->credentials, spec->credential_count) {
		if (known->url ? str_eq(known->url, url) : !url) {
			free(known->authorization);
			known->authorization = xstrdup(authorization);
			return;
		}
	}
	*array_push(spec->credentials, spec->credential_count) =
		(struct credential){ xstrdup(url), xstrdup(authorization) };
}

cJSON *gateway_spec_encode(const struct gateway_spec *spec)
{
	cJSON *json = cJSON_CreateObject();
	cJSON *registries = cJSON_AddArrayToObject(json, "registries");
	cJSON *credentials = cJSON_AddArrayToObject(json, "credentials");

	cJSON_AddNumberToObject(json, "network", spec->network);
	cJSON_AddNumberToObject(json, "ecosystem", spec->ecosystem);
	cJSON_AddBoolToObject(json, "can_learn", spec->can_learn);
	cJSON_AddBoolToObject(json, "can_learn_login", spec->can_learn_login);
	cJSON_AddNumberToObject(json, "download_max_mb", spec->download_max_mb);
	cJSON_AddItemToObject(json, "checks", check_rules_encode(&spec->checks));
	/* cJSON leaves out a member whose string is NULL. */
	array_each(member, strings, ARRAY_LEN(strings))
		cJSON_AddStringToObject(json, member->key, *(char **)member_of(spec, member));
	array_each(member, lists, ARRAY_LEN(lists))
		json_add_strings(json, member->key, member_of(spec, member));
	array_each(registry, spec->registries, spec->registry_count) {
		cJSON *item = json_push_object(registries);

		cJSON_AddNumberToObject(item, "ecosystem", registry->ecosystem);
		cJSON_AddStringToObject(item, "url", registry->url);
		cJSON_AddStringToObject(item, "scope", registry->scope);
		cJSON_AddBoolToObject(item, "unapproved", registry->unapproved);
	}
	array_each(credential, spec->credentials, spec->credential_count) {
		cJSON *item = json_push_object(credentials);

		cJSON_AddStringToObject(item, "url", credential->url);
		cJSON_AddStringToObject(item, "authorization", credential->authorization);
	}
	return json;
}

void gateway_spec_decode(struct gateway_spec *spec, const cJSON *json)
{
	const cJSON *registries = json_get(json, "registries");
	const cJSON *credentials = json_get(json, "credentials");
	const cJSON *item;

	spec->network = (enum network_mode)json_number(json, "network", NETWORK_OFFLINE);
	spec->ecosystem = (enum ecosystem)json_number(json, "ecosystem", ECOSYSTEM_NONE);
	spec->can_learn = cJSON_IsTrue(json_get(json, "can_learn"));
	spec->can_learn_login = cJSON_IsTrue(json_get(json, "can_learn_login"));
	spec->download_max_mb = (unsigned)json_number(json, "download_max_mb", 0);
	check_rules_decode(&spec->checks, json_get(json, "checks"));
	array_each(member, strings, ARRAY_LEN(strings))
		*(char **)member_of(spec, member) = xstrdup(json_string(json, member->key));
	array_each(member, lists, ARRAY_LEN(lists))
		json_strings(json, member->key, member_of(spec, member));
	cJSON_ArrayForEach(item, registries)
		gateway_spec_registry(spec, (enum ecosystem)json_number(item, "ecosystem", 0),
				      json_string(item, "url"), json_string(item, "scope"),
				      !cJSON_IsFalse(json_get(item, "unapproved")));
	cJSON_ArrayForEach(item, credentials)
		gateway_spec_credential(spec, json_string(item, "url"),
					json_string(item, "authorization"));
}

void gateway_spec_clear(struct gateway_spec *spec)
{
	array_each(member, strings, ARRAY_LEN(strings))
		free(*(char **)member_of(spec, member));
	array_each(member, lists, ARRAY_LEN(lists))
		strv_clear(member_of(spec, member));
	array_each(registry, spec->registries, spec->registry_count) {
		free(registry->url);
		free(registry->scope);
	}
	array_each(credential, spec->credentials, spec->credential_count) {
		free(credential->url);
		free(credential->authorization);
	}
	free(spec->registries);
	free(spec->credentials);
	check_rules_clear(&spec->checks);
	*spec = (struct gateway_spec){ 0 };
}
