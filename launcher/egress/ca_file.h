/* The user's CA as the state keeps it. Only the gateway's program knows how to make one. */
#pragma once

#include "lib/base/buf.h"
#include "lib/base/error.h"

/* The zero value is one that is not open. */
struct ca_file {
	int fd; /* With the key. */
	struct buf certificate;
};

/* It is made anew when it is missing, damaged or old. */
MUST_CHECK int ca_file_open(struct ca_file *ca, struct error *err);
void ca_file_clear(struct ca_file *ca);
