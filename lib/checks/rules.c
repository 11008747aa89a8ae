#include "lib/checks/rules.h"

#include "lib/base/mem.h"

cJSON *check_rules_encode(const struct check_rules *rules)
{
	cJSON *json = cJSON_CreateObject();

	cJSON_AddStringToObject(json, "osv_url", rules->osv_url);
	return json;
}

void check_rules_decode(struct check_rules *rules, const cJSON *json)
{
	rules->osv_url = xstrdup(json_string(json, "osv_url"));
}

void check_rules_clear(struct check_rules *rules)
{
	free(take_ptr(&rules->osv_url));
}
