/* The user's own way out: proxies and CAs. */
#pragma once

#include "shims/config/config_reader.h"

/* Give the gateway those among the findings, and then those of the common variables. */
void network_resolve(struct config_reader *reading);
