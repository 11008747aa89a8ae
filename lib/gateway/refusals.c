#include "lib/gateway/refusals.h"

#include "lib/base/mem.h"
#include "lib/base/str.h"
#include "lib/checks/judge.h"
#include "lib/gateway/routes.h"

/* A command that still runs this long after a refusal may be retrying: the user hears of it then.
 */
#define PATIENCE_SECONDS 5
#define PATH_SHOWN 200

struct refusals {
	struct strv told;
	struct event *overdue;
};

struct refusal {
	const char *event;
	enum notice_level level;
	const struct host *host;
	const char *fix;
	bool urgent;
};

static void on_overdue(int fd, short what, void *gateway)
{
	(void)fd;
	(void)what;
	gateway_tell(gateway, &(struct message){ .type = MESSAGE_OVERDUE });
}

static bool is_new(struct gateway *gateway, const char *event, const char *subject)
{
	autofree char *key = xasprintf("%s %s", event, subject);

	if (!gateway->refusals) {
		gateway->refusals = xcalloc(1, sizeof(*gateway->refusals));
		gateway->refusals->overdue = evtimer_new(gateway->base, on_overdue, gateway);
	}
	struct strv *told = &gateway->refusals->told;

	if (told->len > REFUSALS_MAX || !strv_add_new(told, key))
		return false;
	if (told->len > REFUSALS_MAX)
		gateway_notice(gateway, NOTICE_ALWAYS, "refusals_cut", NULL, NULL,
			       "more was refused, but only the first %d refusals are named",
			       REFUSALS_MAX);
	return told->len <= REFUSALS_MAX;
}

/* Takes @text, and returns it. */
static char *tell(struct gateway *gateway, const struct refusal *refusal, char *text)
{
	autofree char *host = refusal->host ? host_format(refusal->host, 443) : NULL;

	if (!is_new(gateway, refusal->event, host ? host : text))
		return text;
	gateway_tell(gateway, &(struct message){ MESSAGE_NOTICE, .level = refusal->level,
						 .event = refusal->event, .subject = host,
						 .fix = refusal->fix, .text = text,
						 .urgent = refusal->urgent });
	if (refusal->urgent && !evtimer_pending(gateway->refusals->overdue, NULL))
		evtimer_add(gateway->refusals->overdue,
			    &(struct timeval){ .tv_sec = PATIENCE_SECONDS });
	return text;
}

static char *host_grant(const struct gateway *gateway, const struct host *host)
{
	autofree char *name = host_format(host, 443);

	return judge_grant(&gateway->spec.checks, "host", name);
}

char *refusals_host(struct gateway *gateway, const struct host *host)
{
	struct refusal refusal = { "host_blocked", NOTICE_ALWAYS, host, .urgent = true };
	autofree char *name = host_format(host, 443);

	if (gateway->spec.network != NETWORK_PROXY)
		return tell(gateway, &refusal,
			    xasprintf("blocked %s: the network mode is %s", name,
				      network_mode_names[gateway->spec.network]));
	if (routes_unapproved(gateway, host)) {
		refusal.fix = "nvx trust";
		return tell(gateway, &refusal,
			    xasprintf("blocked %s, a registry that only this project names", name));
	}
	autofree char *grant = host_grant(gateway, host);

	refusal.fix = grant;
	return tell(gateway, &refusal, xasprintf("blocked %s, which is not an allowed host", name));
}

/* A query may hold a secret of the command's. */
static char *describe(const char *method, const struct url *url)
{
	autofree char *host = host_format(&url->host, 443);
	size_t len = strcspn(url->path, "?");

	return xasprintf("%.20s %s%.*s", method, host, len < PATH_SHOWN ? (int)len : PATH_SHOWN,
			 url->path);
}

char *refusals_path(struct gateway *gateway, const char *method, const struct url *url)
{
	autofree char *what = describe(method, url);
	autofree char *grant = host_grant(gateway, &url->host);

	return tell(gateway,
		    &(struct refusal){ "host_blocked", NOTICE_ALWAYS, &url->host, grant, true },
		    xasprintf("blocked %s: only known downloads can be had from that host", what));
}

char *refusals_write(struct gateway *gateway, const char *method, const struct url *url)
{
	autofree char *what = describe(method, url);

	return tell(gateway,
		    &(struct refusal){ "request_blocked", NOTICE_ALWAYS, &url->host, NULL, true },
		    xasprintf("blocked %s: contained code may only read packages from a registry",
			      what));
}

char *refusals_excess(struct gateway *gateway, const char *method, const struct url *url,
		      const char *why)
{
	autofree char *what = describe(method, url);

	return tell(gateway,
		    &(struct refusal){ "upload_blocked", NOTICE_ALWAYS, &url->host, NULL, true },
		    xasprintf("blocked %s: %s", what, why));
}

char *refusals_unidentified(struct gateway *gateway, const struct url *url)
{
	autofree char *what = describe("GET", url);

	return tell(gateway,
		    &(struct refusal){ "file_unidentified", NOTICE_ALWAYS, &url->host, NULL, true },
		    xasprintf("blocked %s: neither its URL nor the registry's metadata says which "
			      "package it is (if it is none, add its folder to "
			      "vulnerabilities.unchecked_urls)",
			      what));
}

char *refusals_failure(struct gateway *gateway, const struct host *host, const char *error,
		       bool final)
{
	autofree char *name = host_format(host, 443);

	return tell(gateway,
		    &(struct refusal){ final ? "host_refused" : "host_failed",
				       final ? NOTICE_ALWAYS : NOTICE_IF_FAILED, host, NULL, true },
		    xasprintf("cannot fetch from %s: %s", name, error));
}

void refusals_request(struct gateway *gateway, const char *why)
{
	free(tell(gateway, &(struct refusal){ .event = "bad_request", .level = NOTICE_ALWAYS },
		  xasprintf("a request was refused: %s", why)));
}

void refusals_login(struct gateway *gateway, const struct url *url, bool had_credential)
{
	autofree char *what = describe("GET", url);

	free(tell(gateway,
		  &(struct refusal){ "login_wanted", NOTICE_IF_FAILED, &url->host, NULL, false },
		  xasprintf("%s needs a login, and %s", what,
			    had_credential
				    ? "your credential was not accepted"
				    : "none of your credentials is for that host and path")));
}
