/* The CA that sandboxes trust, and the certificates that it gives to hosts. */
#pragma once

#include <openssl/ssl.h>

#include "lib/base/host.h"

/* Print a new key and its certificate, as PEM. */
MUST_CHECK int authority_print_new(unsigned days, struct error *err);

/* Takes the text of such a key and certificate, and does nothing with it until it is needed. */
struct authority *authority_new(char *pem);

/* A server's side of a TLS connection as @host, or NULL. */
SSL *authority_impersonate(struct authority *authority, const struct host *host);
