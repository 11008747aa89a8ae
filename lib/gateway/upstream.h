/* libcurl on the gateway's loop: every connection that leaves the machine starts here. */
#pragma once

#include <curl/curl.h>

#include "lib/gateway/address_rules.h"
#include "lib/gateway/gateway.h"

/* One request, or one connection. Its owner zeroes it and fills in the first three members. */
struct transfer {
	/* Never called from inside libcurl, or before upstream_start() returns. */
	void (*done)(void *context);
	void *context;
	bool relays; /* It carries only what the client sent, so the server may be any. */

	CURL *easy;
	char error[CURL_ERROR_SIZE]; /* Empty after success. */
	bool final; /* Trying again would end in the same error. */

	struct upstream *upstream;
	enum reach reach;
	bool out_of_reach;
	bool proxied;
	bool met_stranger;
};

/* Reads the user's CA files, so it comes before the gateway confines itself. */
struct upstream *upstream_new(struct gateway *gateway);

/* Give @transfer its handle, on which the owner sets what to ask for. */
void upstream_open(struct upstream *upstream, struct transfer *transfer);

/* Set an option of @transfer's handle. One that libcurl refuses ends the gateway, with a notice. */
#define upstream_set(transfer, option, value)                                                      \
	upstream_require((transfer)->upstream, #option,                                            \
			 curl_easy_setopt((transfer)->easy, option, value))
void upstream_require(struct upstream *upstream, const char *option, int result);

/* The user's proxy for @host, or NULL. */
const char *upstream_proxy(const struct gateway *gateway, const struct host *host, bool tls);

/*
 * Run the handle, which must be aimed at @host, by way of @proxy unless that is NULL. The address
 * that is judged against @reach is the one that is dialled. May be called again from "done".
 */
void upstream_start(struct transfer *transfer, const struct host *host, const char *proxy,
		    enum reach reach);

/* Stop it if it runs, and free the handle. Never from inside one of libcurl's callbacks. */
void upstream_close(struct transfer *transfer);
