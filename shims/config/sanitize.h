/* Sorting one source's settings into what the sandbox may see and what stays outside. */
#pragma once

#include "shims/config/config_reader.h"

/*
 * Note each setting of @tree in @reading, and leave in @tree what may go inside. Of two with one
 * key the later stands. Fails past CONFIG_VALUES_MAX values.
 */
MUST_CHECK int sanitize_settings(struct config_reader *reading, struct config_origin *origin,
				 cJSON *tree, struct error *err);

bool role_is_login(enum key_role role);
bool role_is_way_out(enum key_role role);
