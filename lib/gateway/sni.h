/* The first bytes of a TLS connection, for the name that the client asks for. Pure. */
#pragma once

#include "lib/base/host.h"

#define HELLO_HANDSHAKE 0x16 /* The first byte of every TLS connection. */
#define HELLO_MAX (5 + 16384)

enum hello { HELLO_PARTIAL, HELLO_FITS, HELLO_OTHER_NAME };

/*
 * Judge the start of a stream to @host. What is not TLS fits, and so does a hello with no name.
 * One that is malformed, or is spread over several records, counts as for another name.
 */
enum hello sni_judge(const unsigned char *bytes, size_t len, const struct host *host);
