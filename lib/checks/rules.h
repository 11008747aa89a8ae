/* What packages are judged by in one run: pure data, sent to the gateway. */
#pragma once

#include "lib/base/json.h"

struct check_rules {
	char *osv_url;
};

cJSON *check_rules_encode(const struct check_rules *rules);
void check_rules_decode(struct check_rules *rules, const cJSON *json);
void check_rules_clear(struct check_rules *rules);
