/* The severity of a CVSS vector. Pure. */
#pragma once

#include "lib/base/enums.h"

/*
 * By the base score of a version 3 @vector. A version 4 vector is scored by the same formula, from
 * its like metrics, which is close but not its official score. SEVERITY_NONE for anything else.
 */
enum severity cvss_severity(const char *vector);
