/* A sandbox's own way to the run's gateway: the hosts that only it may reach, and its name. */
#pragma once

#include "launcher/stage.h"

struct egress_scope;

/*
 * Let @sandbox, a script's plan that has the run's gateway sockets and variables, reach @hosts too.
 * Those are patterns with their ports, as a policy's allow_hosts has them.
 */
void egress_scope_plan(struct sandbox_plan *sandbox, const struct strv *hosts);

/*
 * Set hand_over and context of @options. @who, such as "msw@2.0.0", is untrusted, and goes before
 * each of its refusals. @package is the name for a grant, or NULL if it can have none of its own.
 * Copies all three. The gateway hears of the scope only when there is traffic.
 */
struct egress_scope *egress_scope_open(struct run *run, const char *who, const char *package,
				       const struct strv *hosts, struct sandbox_options *options);

/* Once @sandbox stands, and before it runs. */
void egress_scope_attach(struct egress_scope *scope, struct sandbox *sandbox);

/* Before the sandbox is freed. Its connections end; late refusals are still told with its name. */
void egress_scope_close(struct egress_scope *scope);
