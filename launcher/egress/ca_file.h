/* The user's CA as the state keeps it. Only the gateway's program knows how to make one. */
#pragma once

#include "lib/base/buf.h"
#include "lib/base/error.h"

/* Its file, with the key, open; made anew when it is missing, damaged or old. Appends the CA. */
MUST_CHECK int ca_file_open(struct buf *certificate, struct error *err);
